#include <limits>

#include "formats/onnx/operator_table.h"

namespace sporeling::onnx {
namespace {

using enum BinaryKind;
using enum UnaryKind;

template <UnaryKind kKind>
ValueId unary(Call& call) {
  return call.unary(kKind, call.input(0));
}

template <BinaryKind kKind>
ValueId binary(Call& call) {
  return call.binary(kKind, call.input(0), call.input(1));
}

template <BinaryKind kKind>
ValueId mirrored(Call& call) {
  return call.binary(kKind, call.input(1), call.input(0));
}

template <BinaryKind kKind>
ValueId variadic(Call& call) {
  ValueId result = call.input(0);
  for (size_t i = 1; i < call.node().inputs.size(); ++i) result = call.binary(kKind, result, call.input(i));
  return result;
}

ValueId mean(Call& call) {
  const ValueId sum = variadic<kAdd>(call);
  return call.div(sum, call.scalar_like(sum, static_cast<double>(call.node().inputs.size())));
}

ValueId mod(Call& call) {
  return call.binary(call.attributes().flag("fmod") ? kRemainder : kMod, call.input(0), call.input(1));
}

ValueId tangent(Call& call) {
  const ValueId x = call.widened(call.input(0));
  return call.narrowed(call.div(call.unary(kSin, x), call.unary(kCos, x)), call.dtype(call.input(0)));
}

ValueId is_inf(Call& call) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  require(is_float(call.dtype(call.input(0))), "it takes floats, not ", call.dtype(call.input(0)));
  const ValueId x = call.widened(call.input(0));  // Some 8-bit floats cannot say infinity.
  const bool negative = call.attributes().flag("detect_negative", true);
  const bool positive = call.attributes().flag("detect_positive", true);
  if (!negative && !positive) return call.less(x, x);
  const ValueId sought = call.scalar_like(x, positive ? kInfinity : -kInfinity);
  return call.binary(kEqual, negative && positive ? call.unary(kAbs, x) : x, sought);
}

ValueId where(Call& call) { return call.select(call.input(0), call.input(1), call.input(2)); }

ValueId bitwise_not(Call& call) {
  const ValueId x = call.input(0);
  return call.binary(kBitXor, x, call.cast(call.integer(-1), call.dtype(x)));
}

BinaryKind shift_kind(const FileNode& node) {
  require(node.attributes.has("direction"), "the attribute 'direction' is missing");
  return choose<BinaryKind>(node.attributes, "direction", {{"LEFT", kShiftLeft}, {"RIGHT", kShiftRight}});
}

ValueId shift(Call& call) { return call.binary(shift_kind(call.node()), call.input(0), call.input(1)); }

constexpr Operator kOperators[] = {
    {"Acos", 1, unary<kAcos>},
    {"Acosh", 1, unary<kAcosh>},
    {"Asin", 1, unary<kAsin>},
    {"Asinh", 1, unary<kAsinh>},
    {"Atan", 1, unary<kAtan>},
    {"Atanh", 1, unary<kAtanh>},
    {"Cosh", 1, unary<kCosh>},
    {"Sinh", 1, unary<kSinh>},
    {"BitShift", 2, shift, "direction", screen_by<shift_kind>},
    {"BitwiseAnd", 2, binary<kBitAnd>},
    {"BitwiseNot", 1, bitwise_not},
    {"BitwiseOr", 2, binary<kBitOr>},
    {"BitwiseXor", 2, binary<kBitXor>},
    {"Abs", 1, unary<kAbs>},
    {"Add", 2, binary<kAdd>},
    {"And", 2, binary<kAnd>},
    {"Ceil", 1, unary<kCeil>},
    {"Cos", 1, unary<kCos>},
    {"Div", 2, binary<kDiv>},
    {"Equal", 2, binary<kEqual>},
    {"Erf", 1, unary<kErf>},
    {"Exp", 1, unary<kExp>},
    {"Floor", 1, unary<kFloor>},
    {"Greater", 2, mirrored<kLess>},
    {"GreaterOrEqual", 2, mirrored<kLessOrEqual>},
    {"IsInf", 1, is_inf, "detect_negative detect_positive"},
    {"IsNaN", 1, unary<kIsNan>},
    {"Less", 2, binary<kLess>},
    {"LessOrEqual", 2, binary<kLessOrEqual>},
    {"Log", 1, unary<kLog>},
    {"Max", kAnyCount, variadic<kMax>},
    {"Mean", kAnyCount, mean},
    {"Min", kAnyCount, variadic<kMin>},
    {"Mod", 2, mod, "fmod"},
    {"Mul", 2, binary<kMul>},
    {"Neg", 1, unary<kNeg>},
    {"Not", 1, unary<kNot>},
    {"Or", 2, binary<kOr>},
    {"Pow", 2, binary<kPow>},
    {"Reciprocal", 1, unary<kReciprocal>},
    {"Round", 1, unary<kRound>},
    {"Sigmoid", 1, unary<kSigmoid>},
    {"Sign", 1, unary<kSign>},
    {"Sin", 1, unary<kSin>},
    {"Softplus", 1, unary<kSoftplus>},
    {"Sqrt", 1, unary<kSqrt>},
    {"Sub", 2, binary<kSub>},
    {"Sum", kAnyCount, variadic<kAdd>},
    {"Tan", 1, tangent},
    {"Tanh", 1, unary<kTanh>},
    {"Where", 3, where},
    {"Xor", 2, binary<kXor>},
};

}  // namespace

std::span<const Operator> arithmetic_operators() { return kOperators; }

}  // namespace sporeling::onnx
