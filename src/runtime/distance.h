#pragma once

#include "base/tensor.h"

namespace sporeling {

/// The L2 norm of the difference, over that of `expected`. Infinite if the types differ, or a NaN, an infinity, an
/// integer or a string on either side has no equal on the other.
double distance(const Tensor& actual, const Tensor& expected);

}  // namespace sporeling
