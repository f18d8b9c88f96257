#pragma once

#include "kernels/simd/vector.h"

namespace sporeling::kernels::SPORELING_ISA {

/// Sets `output` to `function(a, b)`.
template <typename Function>
void zip(Source a, Source b, Rows output, Extent extent, const Function& function) {
  for (int64_t row = 0; row < extent.rows; ++row) {
    const float* left = a.rows[row];
    const float* right = b.rows[row];
    float* to = output[row];
    if (!a.repeats && !b.repeats) {
      for_each_vector(extent.columns, [&](int64_t column, const auto& lanes) SPORELING_LAMBDA {
        lanes.store(function(lanes.load(left + column), lanes.load(right + column)), to + column);
      });
      continue;
    }
    const Vector first_left = splat(*left);
    const Vector first_right = splat(*right);
    for_each_vector(extent.columns, [&](int64_t column, const auto& lanes) SPORELING_LAMBDA {
      lanes.store(function(a.repeats ? first_left : lanes.load(left + column),
                           b.repeats ? first_right : lanes.load(right + column)),
                  to + column);
    });
  }
}

}  // namespace sporeling::kernels::SPORELING_ISA
