#pragma once

#include "gpu/device_lowering.h"

namespace sporeling::gpu {

/// For a kernel that gives each row of the table `x` to a team, as kernels/team.cl has them.
Call row_call(const DeviceLowering& lowering, const char* source, const View& x);

}  // namespace sporeling::gpu
