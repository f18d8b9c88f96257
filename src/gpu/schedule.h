#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "gpu/device.h"
#include "runtime/plan.h"

namespace sporeling::gpu {

/// The device's part of a plan.
struct Schedule final : DevicePlan {
  explicit Schedule(Device& on) : device(on) {}
  std::unique_ptr<DeviceQueue> make_queue() const override;

  /// Where one of the plan's buffers on the device lies.
  struct Home {
    Memory constant;
    size_t slab = 0;  ///< If it is no constant.
    size_t offset = 0;
  };

  /// Gives a home to each buffer that is no constant. The arena is one slab if the device has a buffer so large, and
  /// otherwise a slab holds one buffer at a time. With `keeps_apart`, it only ever holds one.
  void plan_memory(std::span<Buffer> buffers, bool keeps_apart);

  Device& device;
  std::vector<Home> homes;
  std::vector<int64_t> slab_bytes;
  std::vector<std::shared_ptr<const Compiled>> programs;
  /// What it means if a kernel reports each number. A run stops at the first.
  std::vector<std::string> faults;
};

}  // namespace sporeling::gpu
