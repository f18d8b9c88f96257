#include "kernels/simd/entry_points.h"
#include "kernels/simd/functions.h"

namespace sporeling::kernels::SPORELING_ISA {
namespace {

/// Rows go side by side, since the long chains of one vector's polynomial would leave the multipliers idle.
template <int kRows, typename Function>
SPORELING_INLINE void map_rows(const Function& function, ConstRows input, Rows output, int64_t columns) {
  for_each_vector(columns, [&](int64_t column, const auto& lanes) SPORELING_LAMBDA {
    Vector values[kRows];
    SPORELING_UNROLL
    for (int r = 0; r < kRows; ++r) values[r] = function(lanes.load(input[r] + column));
    SPORELING_UNROLL
    for (int r = 0; r < kRows; ++r) lanes.store(values[r], output[r] + column);
  });
}

template <typename Function>
[[gnu::noinline]] void map(ConstRows input, Rows output, Extent extent, Function function) {
  constexpr int kAtOnce = kLanes > 1 ? 4 : 1;
  int64_t row = 0;
  for (; row + kAtOnce <= extent.rows; row += kAtOnce) {
    map_rows<kAtOnce>(function, {input[row], input.step}, {output[row], output.step}, extent.columns);
  }
  for (; row < extent.rows; ++row) map_rows<1>(function, {input[row], 0}, {output[row], 0}, extent.columns);
}

SPORELING_INLINE Vector hard_sigmoid(Vector x, float alpha, float beta) {
  return at_most(at_least(hn::MulAdd(x, splat(alpha), splat(beta)), zero()), splat(1));
}

SPORELING_INLINE Vector sign(Vector x) {
  return hn::IfThenElse(x > zero(), splat(1), hn::IfThenElse(x < zero(), splat(-1), x));
}

}  // namespace

void unary(const UnaryFunction& function, ConstRows input, Rows output, Extent extent) {
  if (input.step == extent.columns && output.step == extent.columns) extent = {1, extent.rows * extent.columns};
  const float alpha = function.alpha;
  const float beta = function.beta;
  const auto apply = [&](auto each) { map(input, output, extent, each); };
  switch (function.kind) {
    case UnaryKind::kAbs: return apply([](Vector x) SPORELING_LAMBDA { return hn::AndNot(splat(-0.0F), x); });
    case UnaryKind::kNeg: return apply([](Vector x) SPORELING_LAMBDA { return hn::Neg(x); });
    case UnaryKind::kSign: return apply([](Vector x) SPORELING_LAMBDA { return sign(x); });
    case UnaryKind::kFloor: return apply([](Vector x) SPORELING_LAMBDA { return hn::CopySign(hn::Floor(x), x); });
    case UnaryKind::kCeil: return apply([](Vector x) SPORELING_LAMBDA { return hn::CopySign(hn::Ceil(x), x); });
    case UnaryKind::kRound: return apply([](Vector x) SPORELING_LAMBDA { return round_to_even(x); });
    case UnaryKind::kSqrt: return apply([](Vector x) SPORELING_LAMBDA { return hn::Sqrt(x); });
    case UnaryKind::kReciprocal: return apply([](Vector x) SPORELING_LAMBDA { return splat(1) / x; });
    case UnaryKind::kExp: return apply([](Vector x) SPORELING_LAMBDA { return exp(x); });
    case UnaryKind::kErf: return apply([](Vector x) SPORELING_LAMBDA { return erf(x); });
    case UnaryKind::kTanh: return apply([](Vector x) SPORELING_LAMBDA { return tanh(x); });
    case UnaryKind::kSigmoid: return apply([](Vector x) SPORELING_LAMBDA { return times_sigmoid(splat(1), x); });
    case UnaryKind::kClamp:
      return apply([=](Vector x) SPORELING_LAMBDA { return at_most(at_least(x, splat(alpha)), splat(beta)); });
    case UnaryKind::kLeakyRelu:
      return apply([=](Vector x) SPORELING_LAMBDA { return hn::IfThenElse(x < zero(), x * splat(alpha), x); });
    case UnaryKind::kElu:
      return apply([=](Vector x)
                       SPORELING_LAMBDA { return hn::IfThenElse(x < zero(), expm1_of_negative(x) * splat(alpha), x); });
    case UnaryKind::kHardSigmoid: return apply([=](Vector x) SPORELING_LAMBDA { return hard_sigmoid(x, alpha, beta); });
    case UnaryKind::kHardSwish:
      return apply([=](Vector x) SPORELING_LAMBDA { return x * hard_sigmoid(x, alpha, beta); });
    case UnaryKind::kSilu: return apply([](Vector x) SPORELING_LAMBDA { return times_sigmoid(x, x); });
    case UnaryKind::kGelu: return apply([](Vector x) SPORELING_LAMBDA { return gelu(x); });
    case UnaryKind::kGeluTanh: return apply([](Vector x) SPORELING_LAMBDA { return gelu_tanh(x); });
    default: __builtin_trap();
  }
}

}  // namespace sporeling::kernels::SPORELING_ISA
