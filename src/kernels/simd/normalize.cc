#include "kernels/simd/entry_points.h"
#include "kernels/simd/vector.h"

namespace sporeling::kernels::SPORELING_ISA {
namespace {

/// Long rows are summed in blocks of this many columns, so that rounding errors do not pile up.
constexpr int64_t kBlock = 128 * kLanes;

/// Rows go side by side, which hides the latency of the sums.
template <int kRows>
void normalize_rows(ConstRows input, Rows output, int64_t columns, float epsilon, const Epilogue& epilogue) {
  const Vector share = splat(1.0F / static_cast<float>(columns));
  Vector means[kRows];
  Vector errors[kRows];
  Vector squares[kRows];
  SPORELING_UNROLL
  for (int r = 0; r < kRows; ++r) means[r] = errors[r] = squares[r] = zero();

  for_each_vector(columns, [&](int64_t column, const auto& lanes) SPORELING_LAMBDA {
    SPORELING_UNROLL
    for (int r = 0; r < kRows; ++r) means[r] += lanes.load(input[r] + column);
  });
  SPORELING_UNROLL
  for (Vector& mean : means) mean = hn::SumOfLanes(Tag(), mean) * share;

  // The deviations' own mean is the error of the first, which matters where a row's mean dwarfs its spread.
  for (int64_t block = 0; block < columns; block += kBlock) {
    Vector block_errors[kRows];
    Vector block_squares[kRows];
    SPORELING_UNROLL
    for (int r = 0; r < kRows; ++r) block_errors[r] = block_squares[r] = zero();
    for_each_vector(lesser(kBlock, columns - block), [&](int64_t column, const auto& lanes) SPORELING_LAMBDA {
      SPORELING_UNROLL
      for (int r = 0; r < kRows; ++r) {
        const Vector deviation = lanes.fill_rest(lanes.load(input[r] + block + column) - means[r], zero());
        block_errors[r] += deviation;
        block_squares[r] = hn::MulAdd(deviation, deviation, block_squares[r]);
      }
    });
    SPORELING_UNROLL
    for (int r = 0; r < kRows; ++r) {
      errors[r] += block_errors[r];
      squares[r] += block_squares[r];
    }
  }

  Vector factors[kRows];
  SPORELING_UNROLL
  for (int r = 0; r < kRows; ++r) {
    errors[r] = hn::SumOfLanes(Tag(), errors[r]) * share;
    const Vector variance = hn::NegMulAdd(errors[r], errors[r], hn::SumOfLanes(Tag(), squares[r]) * share);
    factors[r] = splat(1 / __builtin_sqrtf(hn::GetLane(at_least(variance, zero())) + epsilon));
  }

  const float* scales = epilogue.scale;
  const float* biases = epilogue.bias;
  for_each_vector(columns, [&](int64_t column, const auto& lanes) SPORELING_LAMBDA {
    const Vector scale = scales != nullptr ? lanes.load(scales + column) : splat(1);
    const Vector bias = biases != nullptr ? lanes.load(biases + column) : zero();
    SPORELING_UNROLL
    for (int r = 0; r < kRows; ++r) {
      const Vector normal = (lanes.load(input[r] + column) - means[r] - errors[r]) * factors[r];
      lanes.store(hn::MulAdd(normal, scale, bias), output[r] + column);
    }
  });
  activate(epilogue.activation, output, {kRows, columns});
}

}  // namespace

void normalize(ConstRows input, Rows output, Extent extent, float epsilon, const Epilogue& epilogue) {
  constexpr int kAtOnce = kRegisters / 8;
  int64_t row = 0;
  for (; row + kAtOnce <= extent.rows; row += kAtOnce) {
    normalize_rows<kAtOnce>({input[row], input.step}, {output[row], output.step}, extent.columns, epsilon, epilogue);
  }
  for (; row < extent.rows; ++row)
    normalize_rows<1>({input[row], 0}, {output[row], 0}, extent.columns, epsilon, epilogue);
}

}  // namespace sporeling::kernels::SPORELING_ISA
