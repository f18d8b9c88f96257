#pragma once

#include <cstdint>

#include "base/dtype.h"

// The float types of 16 bits or fewer.

namespace sporeling {

/// Exact.
double widen_float(DType dtype, uint32_t bits);

/// The nearest, with ties to even. What is too large becomes an infinity, or else NaN, or else the largest number,
/// whichever the type has. Going by way of float32 would round twice.
uint16_t narrow_float(DType dtype, double value);

/// Of any float type.
double largest_finite(DType dtype);

}  // namespace sporeling
