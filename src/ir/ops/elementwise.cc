#include "ir/ops/elementwise.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <tuple>

#include "base/error.h"
#include "ir/ops/arithmetic.h"
#include "ir/ops/checks.h"
#include "ir/ops/runs.h"
#include "ir/ops/walk.h"

namespace sporeling {
namespace {

/// Sets each element of `result` to `function` of the operands' elements, which are broadcast to it.
template <Wide T, size_t kArity, typename Function>
void map_elements(Tensors operands, const Tensor& result, const Function& function) {
  static_assert(kArity <= Walk::kMaxSets);
  const auto strides = [&](size_t operand) {
    return repeating_strides(operands[std::min(operand, kArity - 1)].shape(), result.shape().rank());
  };
  std::array<Block<T>, kArity> blocks;
  std::array<std::span<T>, kArity> runs;
  for (Walk walk(result.shape(), {strides(0), strides(1), strides(2)}, kBlockLength); !walk.done(); walk.next()) {
    for (size_t operand = 0; operand < kArity; ++operand) {
      runs[operand] = blocks[operand].up_to(walk.length());
      load_run(operands[operand], walk.offset(operand), walk.stride(operand), runs[operand]);
    }
    for (size_t i = 0; i < runs[0].size(); ++i) {
      runs[0][i] = std::apply([&](const auto&... run) -> T { return function(run[i]...); }, runs);
    }
    store_run(result, walk.position(), 1, runs[0]);
  }
}

double clamp(double x, double low, double high) { return least(greatest(x, low), high); }

double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }

double apply_to_float(const UnaryFunction& function, double x) {
  const double alpha = function.alpha;
  const double beta = function.beta;
  switch (function.kind) {
    case UnaryKind::kAbs: return std::abs(x);
    case UnaryKind::kNeg: return -x;
    case UnaryKind::kSign: return x == 0 || std::isnan(x) ? x : std::copysign(1.0, x);
    case UnaryKind::kFloor: return std::floor(x);
    case UnaryKind::kCeil: return std::ceil(x);
    case UnaryKind::kRound: return std::nearbyint(x);
    case UnaryKind::kSqrt: return std::sqrt(x);
    case UnaryKind::kReciprocal: return 1 / x;
    case UnaryKind::kExp: return std::exp(x);
    case UnaryKind::kLog: return std::log(x);
    case UnaryKind::kSin: return std::sin(x);
    case UnaryKind::kCos: return std::cos(x);
    case UnaryKind::kErf: return std::erf(x);
    case UnaryKind::kTanh: return std::tanh(x);
    case UnaryKind::kSigmoid: return sigmoid(x);
    case UnaryKind::kSoftplus: return greatest(x, 0.0) + std::log1p(std::exp(-std::abs(x)));
    case UnaryKind::kClamp: return clamp(x, alpha, beta);
    case UnaryKind::kLeakyRelu: return x < 0 ? alpha * x : x;
    case UnaryKind::kElu: return x < 0 ? alpha * std::expm1(x) : x;
    case UnaryKind::kHardSigmoid: return clamp(alpha * x + beta, 0, 1);
    case UnaryKind::kHardSwish: return x * clamp(alpha * x + beta, 0, 1);
    case UnaryKind::kSilu: return x * sigmoid(x);
    case UnaryKind::kGelu: return x * std::erfc(-x / std::numbers::sqrt2) / 2;
    case UnaryKind::kGeluTanh: return x * sigmoid(2 * std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x));
    case UnaryKind::kNot: return x == 0 ? 1 : 0;
    case UnaryKind::kAsin: return std::asin(x);
    case UnaryKind::kAcos: return std::acos(x);
    case UnaryKind::kAtan: return std::atan(x);
    case UnaryKind::kSinh: return std::sinh(x);
    case UnaryKind::kCosh: return std::cosh(x);
    case UnaryKind::kAsinh: return std::asinh(x);
    case UnaryKind::kAcosh: return std::acosh(x);
    case UnaryKind::kAtanh: return std::atanh(x);
    case UnaryKind::kIsNan: break;
  }
  return std::isnan(x) ? 1 : 0;
}

bool takes_integers(UnaryKind kind) {
  return kind == UnaryKind::kAbs || kind == UnaryKind::kNeg || kind == UnaryKind::kSign || kind == UnaryKind::kFloor ||
         kind == UnaryKind::kCeil || kind == UnaryKind::kRound || kind == UnaryKind::kClamp;
}

template <Wide T>
bool is_negative(T x) {
  if constexpr (std::same_as<T, uint64_t>) {
    return false;
  } else {
    return x < 0;
  }
}

/// `low` and `high` are the bounds of `kClamp`.
template <Wide T>
T apply_to_integer(UnaryKind kind, T x, T low, T high) {
  switch (kind) {
    case UnaryKind::kAbs: return is_negative(x) ? minus<T>(0, x) : x;
    case UnaryKind::kNeg: return minus<T>(0, x);
    case UnaryKind::kSign: return is_negative(x) ? static_cast<T>(-1) : least<T>(x, 1);
    case UnaryKind::kClamp: return least(greatest(x, low), high);
    default: return x;
  }
}

template <Wide T>
T quotient(T a, T b) {
  if constexpr (std::integral<T>) {
    if (b == 0) return 0;
    if (is_negative(b) && b == static_cast<T>(-1)) return minus<T>(0, a);
  }
  return a / b;
}

/// With the dividend's sign.
template <Wide T>
T truncated_remainder(T a, T b) {
  if constexpr (std::integral<T>) {
    return b == 0 ? 0 : minus(a, times(quotient(a, b), b));
  } else {
    return std::fmod(a, b);
  }
}

/// With the divisor's sign.
template <Wide T>
T floored_remainder(T a, T b) {
  const T rest = truncated_remainder(a, b);
  return rest != 0 && is_negative(rest) != is_negative(b) ? rest + b : rest;
}

/// An integer exponent arrives as the base's type, so `exponent_is_signed` says what its top bit means.
template <Wide T>
T power(T base, T exponent, bool exponent_is_signed) {
  if constexpr (std::integral<T>) {
    auto bits = static_cast<uint64_t>(exponent);
    if (exponent_is_signed && static_cast<int64_t>(bits) < 0) {
      base = quotient<T>(1, base);
      bits = 0 - bits;
    }
    T product = 1;
    for (; bits != 0; bits /= 2, base = times(base, base)) {
      if (bits % 2 != 0) product = times(product, base);
    }
    return product;
  } else {
    return std::pow(base, exponent);
  }
}

template <Wide T>
T combine_bits(BinaryKind kind, T a, T b) {
  if constexpr (std::integral<T>) {
    if (kind == BinaryKind::kBitAnd) return a & b;
    if (kind == BinaryKind::kBitOr) return a | b;
    if (kind == BinaryKind::kBitXor) return a ^ b;
    if (static_cast<uint64_t>(b) < 64) return kind == BinaryKind::kShiftLeft ? a << b : a >> b;
    if (kind == BinaryKind::kShiftRight && is_negative(a)) return static_cast<T>(-1);
  }
  return 0;
}

template <Wide T>
T combine(BinaryKind kind, T a, T b, bool b_is_signed) {
  switch (kind) {
    case BinaryKind::kAdd: return plus(a, b);
    case BinaryKind::kSub: return minus(a, b);
    case BinaryKind::kMul: return times(a, b);
    case BinaryKind::kDiv: return quotient(a, b);
    case BinaryKind::kMin: return least(a, b);
    case BinaryKind::kMax: return greatest(a, b);
    case BinaryKind::kPow: return power(a, b, b_is_signed);
    case BinaryKind::kMod: return floored_remainder(a, b);
    case BinaryKind::kRemainder: return truncated_remainder(a, b);
    case BinaryKind::kAnd: return a != 0 && b != 0;
    case BinaryKind::kOr: return a != 0 || b != 0;
    case BinaryKind::kXor: return a != b;
    case BinaryKind::kEqual: return a == b;
    case BinaryKind::kLess: return a < b;
    case BinaryKind::kLessOrEqual: return a <= b;
    case BinaryKind::kAtan2: return static_cast<T>(std::atan2(a, b));
    default: return combine_bits(kind, a, b);
  }
}

void compare_strings(Tensors operands, const Tensor& result) {
  const auto strides = [&](int operand) { return repeating_strides(operands[operand].shape(), result.shape().rank()); };
  for (Walk walk(result.shape(), {strides(0), strides(1)}, 1); !walk.done(); walk.next()) {
    const bool is_equal = operands[0].string_at(walk.offset(0)) == operands[1].string_at(walk.offset(1));
    store<int64_t>(result, walk.position(), is_equal);
  }
}

}  // namespace

TensorType Unary::infer(Operands operands) const {
  check_count(operands, 1);
  const Operand& x = operands[0];
  if (function.kind == UnaryKind::kNot) {
    check_bool(x);
  } else if (takes_integers(function.kind)) {
    check_number(x);
  } else {
    check_float(x);
  }
  return {function.kind == UnaryKind::kIsNan ? DType::kBool : x.dtype, x.shape};
}

void Unary::evaluate(Tensors operands, const Tensor& result) const {
  const DType dtype = operands[0].dtype();
  with_wide_type(is_integer(dtype) ? dtype : DType::kF64, [&]<Wide T>(T) {
    if constexpr (std::integral<T>) {
      const T low = as_element<T>(dtype, function.alpha);
      const T high = as_element<T>(dtype, function.beta);
      map_elements<T, 1>(operands, result, [&](T x) { return apply_to_integer(function.kind, x, low, high); });
    } else {
      map_elements<T, 1>(operands, result, [&](T x) { return apply_to_float(function, x); });
    }
  });
}

TensorType Binary::infer(Operands operands) const {
  check_count(operands, 2);
  const Operand& a = operands[0];
  const Operand& b = operands[1];
  if (kind != BinaryKind::kPow) check_same_dtype(a, b);
  const Shape shape = broadcast_shapes(a.shape, b.shape);
  switch (kind) {
    case BinaryKind::kLess:
    case BinaryKind::kLessOrEqual: check_ordered(a); [[fallthrough]];
    case BinaryKind::kEqual: return {DType::kBool, shape};
    case BinaryKind::kBitAnd:
    case BinaryKind::kBitOr:
    case BinaryKind::kBitXor:
    case BinaryKind::kShiftLeft:
    case BinaryKind::kShiftRight: check_integer(a); break;
    case BinaryKind::kAtan2: check_float(a); break;
    case BinaryKind::kAnd:
    case BinaryKind::kOr:
    case BinaryKind::kXor: check_bool(a); break;
    default: check_number(a); check_number(b);
  }
  return {a.dtype, shape};
}

void Binary::evaluate(Tensors operands, const Tensor& result) const {
  const DType second = operands[1].dtype();
  if (second == DType::kString) return compare_strings(operands, result);
  const bool b_is_signed = is_signed_integer(second);
  with_wide_type(is_float(second) ? second : operands[0].dtype(), [&]<Wide T>(T) {
    map_elements<T, 2>(operands, result, [&](T a, T b) { return combine(kind, a, b, b_is_signed); });
  });
}

TensorType Select::infer(Operands operands) const {
  check_count(operands, 3);
  check_bool(operands[0]);
  check_same_dtype(operands[1], operands[2]);
  return {operands[1].dtype,
          broadcast_shapes(operands[0].shape, broadcast_shapes(operands[1].shape, operands[2].shape))};
}

void Select::evaluate(Tensors operands, const Tensor& result) const {
  with_wide_type(result.dtype(), [&]<Wide T>(T) {
    map_elements<T, 3>(operands, result, [](T condition, T a, T b) { return condition != 0 ? a : b; });
  });
}

TensorType Cast::infer(Operands operands) const {
  check_count(operands, 1);
  check_ordered(operands[0]);
  check_ordered({to});
  return {to, operands[0].shape};
}

void Cast::evaluate(Tensors operands, const Tensor& result) const {
  with_wide_type(operands[0].dtype(), [&]<Wide T>(T) { map_elements<T, 1>(operands, result, [](T x) { return x; }); });
}

TensorType Reinterpret::infer(Operands operands) const {
  const TensorType type = Cast{to}.infer(operands);
  require(bits_of(to) == bits_of(operands[0].dtype), "cannot take the bits of ", operands[0], " for ", to);
  return type;
}

void Reinterpret::evaluate(Tensors operands, const Tensor& result) const {
  std::copy_n(operands[0].bytes(), byte_size(result.type()), result.bytes());
}

}  // namespace sporeling
