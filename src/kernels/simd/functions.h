#pragma once

#include "kernels/simd/vector.h"

// Transcendental functions of a vector, each within a few units in the last place. The polynomials are minimax fits on
// the intervals named.

namespace sporeling::kernels::SPORELING_ISA {

inline constexpr float kLog2E = 1.44269504F;

/// first + x (second + x (...))
template <typename... Rest>
SPORELING_INLINE Vector polynomial(Vector x, float first, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return splat(first);
  } else {
    return hn::MulAdd(polynomial(x, rest...), x, splat(first));
  }
}

/// Adding this rounds a float below 2^22 to an integer, and leaves that plus an exponent's bias in the lowest bits.
inline constexpr float kRounder = 12582912.0F + 127;

/// 2^n from n + kRounder: zero for n = -127, and infinity for 128.
SPORELING_INLINE Vector power_of_two(Vector rounded) {
  return hn::BitCast(Tag(), hn::ShiftLeft<23>(hn::BitCast(hn::RebindToUnsigned<Tag>(), rounded)));
}

/// Highway's scalar Round takes the float just below one half up to one.
SPORELING_INLINE Vector round_to_even(Vector x) {
  const Vector whole = splat(8388608.0F);  // From here on, every float is an integer.
  return hn::IfThenElse(hn::Abs(x) < whole, hn::CopySign(hn::Abs(x) + whole - whole, x), x);
}

/// On [-1/2, 1/2].
SPORELING_INLINE Vector exp2_near_zero(Vector x) {
  return polynomial(x, 1.0F, 0.693147004F, 0.240222424F, 0.0555073358F, 0.00967151765F, 0.00132647424F);
}

/// 2^x. It may reach zero and infinity half a binade early, which no activation can tell.
SPORELING_INLINE Vector exp2(Vector x) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  constexpr __mmask16 kAll = 0xFFFF;
  const Vector fraction{_mm512_maskz_reduce_ps(kAll, x.raw, _MM_FROUND_NO_EXC)};
  return Vector{_mm512_maskz_scalef_ps(kAll, exp2_near_zero(fraction).raw, (x - fraction).raw)};
#else
  x = at_most(at_least(x, splat(-127)), splat(128));
  const Vector rounded = x + splat(kRounder);
  return exp2_near_zero(x - (rounded - splat(kRounder))) * power_of_two(rounded);
#endif
}

/// e^x = 2^n (1 + excess), for x whose n is within twice the range of an exponent.
struct Exponential {
  SPORELING_INLINE explicit Exponential(Vector x) : n(hn::MulAdd(x, splat(kLog2E), splat(kRounder)) - splat(kRounder)) {
    // The first part of ln 2 has so few bits that its product with n is exact.
    const Vector r = hn::NegMulAdd(n, splat(-2.12194440e-4F), hn::NegMulAdd(n, splat(0.693359375F), x));
    excess = r * polynomial(r, 0.999999702F, 0.499991477F, 0.166676372F, 0.0418979861F, 0.00829031784F);
  }

  Vector n;
  Vector excess;
};

SPORELING_INLINE Vector exp(Vector x) {
  const Exponential e(at_most(at_least(x, splat(-105)), splat(89)));
  const Vector half = hn::MulAdd(e.n, splat(0.5F), splat(kRounder));
  const Vector other_half = e.n - (half - splat(kRounder)) + splat(kRounder);
  return (e.excess + splat(1)) * power_of_two(half) * power_of_two(other_half);
}

/// e^x - 1, for x up to zero.
SPORELING_INLINE Vector expm1_of_negative(Vector x) {
  const Exponential e(at_most(at_least(x, splat(-80)), zero()));
  const Vector power = power_of_two(e.n + splat(kRounder));
  return hn::MulAdd(e.excess, power, power - splat(1));
}

/// numerator / (1 + e^-x)
SPORELING_INLINE Vector times_sigmoid(Vector numerator, Vector x) {
  return numerator / (exp2(x * splat(-kLog2E)) + splat(1));
}

SPORELING_INLINE Vector tanh(Vector x) {
  const Vector size = hn::Abs(x);
  const Vector square = x * x;
  const Vector near = x * polynomial(square, 1.0F, -0.333331496F, 0.133259863F, -0.0530528985F, 0.0172568634F);
  const Vector far = splat(1) - splat(2) / (exp2(size * splat(2 * kLog2E)) + splat(1));
  return hn::IfThenElse(size < splat(0.5F), near, hn::CopySign(far, x));
}

SPORELING_INLINE Vector erf(Vector x) {
  const Vector size = at_most(hn::Abs(x), splat(4));
  const Vector near = x * polynomial(x * x, 1.12837899F, -0.376107752F, 0.112460725F, -0.0244010799F);
  const Vector log2_erfc = polynomial(size, 5.00742935e-05F, -1.62838173F, -0.916543961F, -0.15251486F, 0.0334013887F,
                                      -0.00474935025F, 0.000321737782F);
  return hn::IfThenElse(size < splat(0.5F), near, hn::CopySign(splat(1) - exp2(log2_erfc), x));
}

/// max(x, 0) - |x| P(-|x|), where P is the normal distribution. Within 2e-7 of the truth, and needs no division.
SPORELING_INLINE Vector gelu(Vector x) {
  const Vector size = at_most(hn::Abs(x), splat(16));
  const Vector log2_tail = polynomial(size, -1.0F, -1.1511277F, -0.459001839F, -0.0531052165F, 0.00788567681F,
                                      -0.000711012981F, 2.65735198e-05F);
  return hn::NegMulAdd(size, exp2(log2_tail), at_least(x, zero()));
}

SPORELING_INLINE Vector gelu_tanh(Vector x) {
  constexpr float kTwiceRoot = 1.59576912F;  // 2 sqrt(2 / pi), since (1 + tanh(u)) / 2 is sigmoid(2 u).
  return times_sigmoid(x, x * polynomial(x * x, kTwiceRoot, kTwiceRoot * 0.044715F));
}

}  // namespace sporeling::kernels::SPORELING_ISA
