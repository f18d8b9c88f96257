#pragma once

#include <memory>

#include "runtime/accelerator.h"

namespace sporeling::gpu {

class Device;

struct Options {
  bool stores_halves = false;  ///< For weights and activations. Products also use half arithmetic if there is any.
  bool may_fall_back = false;  ///< A plan that the device cannot compile or hold is made for the CPU instead.
  bool keeps_apart = false;    ///< Each value has a buffer to itself, so that a checker can see a stray access.
};

/// For that position in `all_devices`.
std::shared_ptr<const Accelerator> make_accelerator(size_t index, const Options& options);
/// `device` must outlive it, and its plans.
std::shared_ptr<const Accelerator> make_accelerator(Device& device, const Options& options);

}  // namespace sporeling::gpu
