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

/// x as an integer and a fraction in [0, 1]. Powers of two may reach zero a binade early, which no activation can tell.
class Binade {
 public:
#if SPORELING_HAS_AVX512
  SPORELING_INLINE explicit Binade(Vector x)
      : whole_(x), fraction_{_mm512_maskz_reduce_ps(kAll, x.raw, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC)} {}
  /// `value` times two to the integer.
  SPORELING_INLINE Vector scale(Vector value) const {
    return Vector{_mm512_maskz_scalef_ps(kAll, value.raw, whole_.raw)};
  }
#else
  SPORELING_INLINE explicit Binade(Vector x) {
    x = at_most(at_least(x, splat(-127)), splat(128));
    const Vector whole = hn::Floor(x);
    whole_ = whole + splat(kRounder);
    fraction_ = x - whole;
  }
  SPORELING_INLINE Vector scale(Vector value) const { return value * power_of_two(whole_); }
#endif
  SPORELING_INLINE Vector fraction() const { return fraction_; }

 private:
  [[maybe_unused]] static constexpr uint16_t kAll = 0xFFFF;

  Vector whole_;
  Vector fraction_;
};

SPORELING_INLINE Vector exp2(Vector x) {
  const Binade binade(x);
  return binade.scale(
      polynomial(binade.fraction(), 1.0F, 0.693151295F, 0.240164444F, 0.0557999313F, 0.00901700463F, 0.00186714204F));
}

/// e^x = 2^n (1 + excess), for x whose n is within twice the range of an exponent.
struct Exponential {
  SPORELING_INLINE explicit Exponential(Vector x) : n(hn::MulAdd(x, splat(kLog2E), splat(kRounder)) - splat(kRounder)) {
    // The first part of ln 2 has so few bits that its product with n is exact.
    const Vector r = hn::NegMulAdd(n, splat(-2.12194440e-4F), hn::NegMulAdd(n, splat(0.693359375F), x));
    excess =
        hn::MulAdd(r * r, polynomial(r, 0.499999982F, 0.166665435F, 0.0416672004F, 0.00836654061F, 0.00138825242F), r);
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

/// factor / (1 + e^-x), within 6e-7 and the rounding of x. The exponential is a ratio of quadratics, whose division
/// comes free with the sigmoid's own.
SPORELING_INLINE Vector times_sigmoid(Vector factor, Vector x) {
  const Binade binade(hn::MulAdd(x, splat(-kLog2E), splat(0.5F)));
  const Vector above = polynomial(binade.fraction(), 0.669358934F, 0.245307124F, 0.0319500139F);
  const Vector below = polynomial(binade.fraction(), 0.946616073F, -0.309207152F, 0.0319500139F);
  return factor * below / (binade.scale(above) + below);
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

/// P(-size), where P is the normal distribution, for sizes up to 16. Its error is least where `gelu` needs that.
SPORELING_INLINE Vector normal_tail(Vector size) {
  return exp2(polynomial(size, -1.0F, -1.1511277F, -0.459001839F, -0.0531052165F, 0.00788567681F, -0.000711012981F,
                         2.65735198e-05F));
}

/// max(x, 0) - |x| P(-|x|). Within 2e-7 of the truth, and needs no division.
SPORELING_INLINE Vector gelu(Vector x) {
  const Vector size = at_most(hn::Abs(x), splat(16));
  return hn::NegMulAdd(size, normal_tail(size), at_least(x, zero()));
}

/// 2 sqrt(2 / pi), since (1 + tanh(u)) / 2 is sigmoid(2 u).
inline constexpr float kTwiceRoot = 1.59576912F;

SPORELING_INLINE Vector gelu_tanh(Vector x) {
  return times_sigmoid(x, x * polynomial(x * x, kTwiceRoot, kTwiceRoot * 0.044715F));
}

}  // namespace sporeling::kernels::SPORELING_ISA
