#include "kernels/simd/entry_points.h"
#include "kernels/simd/vector.h"

namespace sporeling::kernels::SPORELING_ISA {

void resample(ConstRows input, Rows output, Extent extent, const Taps& taps) {
  const int64_t count = taps.count;
  for (int64_t row = 0; row < extent.rows; ++row) {
    const int64_t* indices = taps.indices + row * count;
    const float* weights = taps.weights + row * count;
    float* to = output[row];
    if (extent.columns == 1) {
      float sum = weights[0] * *input[indices[0]];
      for (int64_t tap = 1; tap < count; ++tap) sum += weights[tap] * *input[indices[tap]];
      *to = sum;
      continue;
    }
    for_each_vector(extent.columns, [&](int64_t column, const auto& lanes) SPORELING_LAMBDA {
      Vector sum = splat(weights[0]) * lanes.load(input[indices[0]] + column);
      for (int64_t tap = 1; tap < count; ++tap) {
        sum = hn::MulAdd(splat(weights[tap]), lanes.load(input[indices[tap]] + column), sum);
      }
      lanes.store(sum, to + column);
    });
  }
}

}  // namespace sporeling::kernels::SPORELING_ISA
