#pragma once

#include <map>
#include <vector>

#include "gpu/launch.h"
#include "gpu/schedule.h"

namespace sporeling::gpu {

/// What the steps of a plan give their commands to. Addresses are those of the schedule that has begun.
class Queue final : public DeviceQueue {
 public:
  explicit Queue(Device& device);

  static Queue& of(const Frame& frame) { return static_cast<Queue&>(*frame.device); }

  void prepare(const DevicePlan& plan) override;
  void begin(const DevicePlan& plan, bool is_timed) override;
  double take_seconds() override;
  void abandon() noexcept override;

  /// The first call for a launch may try it at several sizes of group.
  void launch(const Launch& launch);
  /// The host's memory is in use until the next wait.
  void upload(const std::byte* from, Address to, size_t size);
  void download(Address from, std::byte* to, size_t size);
  /// Fails with `kInvalidInput` if a kernel has reported a fault.
  void wait();

 private:
  struct Slab {
    Memory memory;
    int64_t size = 0;
  };
  struct Place {
    cl_mem memory;
    cl_ulong offset;
  };

  Place find(Address address) const;
  void set_arguments(cl_kernel kernel, const Launch& launch) const;
  void enqueue(cl_kernel kernel, const Sides& items, const Sides& group, cl_event* event);
  /// Runs `command` with a place for its event, if that is wanted.
  template <typename Command>
  void record(bool is_wanted, const Command& command);
  void finish();

  Device& device_;
  Owned<cl_command_queue> plain_;
  Owned<cl_command_queue> timed_;  ///< Timing slows some drivers, so it is made only for a run that asks.
  std::vector<Slab> slabs_;
  std::map<std::shared_ptr<const Compiled>, Owned<cl_kernel>> kernels_;
  Memory fault_word_;
  int32_t fault_ = 0;
  // Of the present run:
  const Schedule* schedule_ = nullptr;
  cl_command_queue queue_ = nullptr;
  std::vector<Owned<cl_event>> events_;
};

}  // namespace sporeling::gpu
