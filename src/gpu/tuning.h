#pragma once

#include <functional>

#include "gpu/launch.h"

namespace sporeling::gpu {

/// Fills in the sizes of group that are worth a trial, within the device's and the kernel's limits. A `team` other than
/// zero is the whole first axis, one group whose items work together. It may be made smaller. `work` is in flops.
void propose_groups(const Description& device, Launch& launch, int64_t team, double work);

/// The position of the quickest of the launch's groups: as the cache has it, or else by calling `run_and_wait`.
int choose_group(const DiskCache& cache, const Launch& launch, const std::function<void(const Sides&)>& run_and_wait);

}  // namespace sporeling::gpu
