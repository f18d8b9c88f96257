#include "kernels/simd/entry_points.h"
#include "kernels/simd/functions.h"

namespace sporeling::kernels::SPORELING_ISA {
namespace {

/// Long rows are summed in blocks of this many columns, so that small powers do not vanish beside a large one.
constexpr int64_t kBlock = 64 * kLanes;

/// Rows go side by side, which hides the latency of the reductions.
template <int kRows, bool kHasMask>
void softmax_rows(const RowSoftmax& arguments, int64_t first) {
  const ConstRows input = {arguments.input[first], arguments.input.step};
  const ConstRows mask = {kHasMask ? arguments.mask[first] : nullptr, arguments.mask.step};
  const Rows output = {arguments.output[first], arguments.output.step};
  const int64_t columns = arguments.extent.columns;
  const Vector scale = splat(arguments.scale);
  const auto logit = [&](int r, int64_t column, const auto& lanes) SPORELING_LAMBDA {
    const Vector scaled = lanes.load(input[r] + column) * scale;
    return lanes.fill_rest(kHasMask ? scaled + lanes.load(mask[r] + column) : scaled, splat(-kInfinity));
  };

  // A NaN need not survive this pass: it reaches the sum, and through that the whole row.
  Vector largest[kRows];
  SPORELING_UNROLL
  for (Vector& value : largest) value = splat(-kInfinity);
  for_each_vector(columns, [&](int64_t column, const auto& lanes) SPORELING_LAMBDA {
    SPORELING_UNROLL
    for (int r = 0; r < kRows; ++r) largest[r] = hn::Max(largest[r], logit(r, column, lanes));
  });
  SPORELING_UNROLL
  for (Vector& value : largest) value = hn::MaxOfLanes(Tag(), value);

  double totals[kRows] = {};
  for (int64_t block = 0; block < columns; block += kBlock) {
    Vector sums[kRows];
    SPORELING_UNROLL
    for (Vector& sum : sums) sum = zero();
    for_each_vector(lesser(kBlock, columns - block), [&](int64_t offset, const auto& lanes) SPORELING_LAMBDA {
      Vector powers[kRows];
      SPORELING_UNROLL
      for (int r = 0; r < kRows; ++r) powers[r] = exp2((logit(r, block + offset, lanes) - largest[r]) * splat(kLog2E));
      SPORELING_UNROLL
      for (int r = 0; r < kRows; ++r) {
        sums[r] += powers[r];
        lanes.store(powers[r], output[r] + block + offset);
      }
    });
    SPORELING_UNROLL
    for (int r = 0; r < kRows; ++r) totals[r] += sum_of_lanes(sums[r]);
  }

  SPORELING_UNROLL
  for (int r = 0; r < kRows; ++r) {
    const auto sum = static_cast<float>(totals[r]);
    float* row = output[r];
    if (arguments.nan_as_zero && __builtin_isnan(sum)) {
      __builtin_memset(row, 0, columns * sizeof(float));
      continue;
    }
    const Vector factor = splat(1 / sum);
    for_each_vector(columns, [&](int64_t column, const auto& lanes)
                                 SPORELING_LAMBDA { lanes.store(lanes.load(row + column) * factor, row + column); });
  }
}

template <bool kHasMask>
void softmax_all(const RowSoftmax& arguments) {
  int64_t row = 0;
  for (; row + 4 <= arguments.extent.rows; row += 4) softmax_rows<4, kHasMask>(arguments, row);
  for (; row < arguments.extent.rows; ++row) softmax_rows<1, kHasMask>(arguments, row);
}

}  // namespace

void softmax(const RowSoftmax& arguments) {
  arguments.mask.data != nullptr ? softmax_all<true>(arguments) : softmax_all<false>(arguments);
}

}  // namespace sporeling::kernels::SPORELING_ISA
