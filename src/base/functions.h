#pragma once

#include <cstdint>

namespace sporeling {

/// Functions of one number. The graph and the kernels both name them.
enum class UnaryKind : uint8_t {
  kAbs,
  kNeg,
  kSign,
  kFloor,
  kCeil,
  kRound,  ///< Halves go to the even neighbour.
  kSqrt,
  kReciprocal,
  kExp,
  kLog,
  kSin,
  kCos,
  kErf,
  kTanh,
  kSigmoid,
  kSoftplus,     ///< log(1 + exp(x))
  kClamp,        ///< min(max(x, alpha), beta); NaN stays NaN. ReLU is [0, infinity].
  kLeakyRelu,    ///< x < 0 ? alpha x : x
  kElu,          ///< x < 0 ? alpha (exp(x) - 1) : x
  kHardSigmoid,  ///< clamp(alpha x + beta, 0, 1)
  kHardSwish,    ///< x clamp(alpha x + beta, 0, 1)
  kSilu,         ///< x sigmoid(x)
  kGelu,         ///< x (1 + erf(x / sqrt(2))) / 2
  kGeluTanh,     ///< x (1 + tanh(sqrt(2 / pi) (x + 0.044715 x^3))) / 2
  kNot,          ///< Of a bool.
  kIsNan,        ///< Gives a bool.
  kAsin,
  kAcos,
  kAtan,
  kSinh,
  kCosh,
  kAsinh,
  kAcosh,
  kAtanh,
};

struct UnaryFunction {
  UnaryKind kind = UnaryKind::kAbs;
  float alpha = 0;
  float beta = 0;
};

/// Functions of two numbers. Integers wrap round; their division truncates, and by zero gives zero.
enum class BinaryKind : uint8_t {
  kAdd,
  kSub,
  kMul,
  kDiv,
  kMin,  ///< NaN if either is NaN, as is kMax.
  kMax,
  kPow,        ///< The exponent may be of another type than the base.
  kMod,        ///< Takes the divisor's sign.
  kRemainder,  ///< Takes the dividend's sign.
  kAnd,        ///< Of bools, as are kOr and kXor.
  kOr,
  kXor,
  kEqual,  ///< Gives a bool, as do kLess and kLessOrEqual.
  kLess,
  kLessOrEqual,
  kBitAnd,  ///< Of integers, as are the four after it.
  kBitOr,
  kBitXor,
  kShiftLeft,  ///< A count that is negative or too large shifts every bit out.
  kShiftRight,
  kAtan2,
};

/// kMin and kMax give NaN if any element is NaN.
enum class ReduceKind : uint8_t { kSum, kMean, kProduct, kMin, kMax };

}  // namespace sporeling
