#pragma once

#include <cstddef>
#include <span>

#include "runtime/plan.h"

namespace sporeling {

/// Gives an aligned offset to each arena buffer that a step uses, so that no two overlap while both are live, unless
/// one replaces the other. Returns the arena's size.
size_t plan_arena(std::span<Buffer> buffers);

}  // namespace sporeling
