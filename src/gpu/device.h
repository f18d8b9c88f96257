#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>

#include "gpu/devices.h"
#include "gpu/disk_cache.h"
#include "gpu/opencl.h"

namespace sporeling::gpu {

using Memory = std::shared_ptr<std::remove_pointer_t<cl_mem>>;

/// A program, whose one kernel is called `run`.
struct Compiled {
  Owned<cl_program> program;
  uint64_t fingerprint = 0;   ///< Of its source.
  int64_t largest_group = 1;  ///< Which may be less than the device's.

  Owned<cl_kernel> make_kernel() const;
};

/// An open device. Any number of threads may use it, and it must outlive all that it makes.
class Device {
 public:
  Device(Description description, std::string cache_folder);
  /// The process's own for that position in `all_devices`, which is never closed.
  static Device& at(size_t index);

  const Description& description() const { return description_; }
  const DiskCache& cache() const { return cache_; }

  /// With `elements`, it is a constant. Fails with `kOutOfMemory` past the device's limits, and past the process's if
  /// the two share their memory.
  Memory allocate(int64_t size, const void* elements = nullptr);
  /// Fails as `allocate` would for buffers of those sizes, as far as the device's limits tell.
  void check_room_for(std::span<const int64_t> sizes) const;
  Owned<cl_command_queue> make_queue(bool is_timed) const;
  /// From this process's earlier work if it can, and then from the disk.
  std::shared_ptr<const Compiled> compile(const std::string& source);

 private:
  Owned<cl_program> restore(const std::string& binary) const;
  Owned<cl_program> build(const std::string& source) const;

  Description description_;
  std::string options_;
  DiskCache cache_;
  Owned<cl_context> context_;
  std::atomic<int64_t> allocated_ = 0;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const Compiled>> programs_;
};

}  // namespace sporeling::gpu
