#include <algorithm>

#include "formats/tflite/operator_table.h"
#include "formats/tflite/quantized.h"
#include "ir/ops/elementwise.h"

namespace sporeling::tflite {
namespace {

using enum BinaryKind;
using enum UnaryKind;

template <Call::Read kRead>
constexpr Call::Read kElementwise = in_any_order<as_reals<kRead>>;

template <UnaryKind kKind>
ValueId unary(Call& call) {
  return call.unary(kKind, call.input(0));
}

/// By a value of ActivationFunctionType.
template <int kCode>
ValueId activation(Call& call) {
  return call.emit(Unary{activation_of(kCode).value()}, {call.input(0)});
}

ValueId unit_relu(Call& call) { return call.unary(kClamp, call.input(0), 0, 1); }
ValueId hard_swish(Call& call) { return call.unary(kHardSwish, call.input(0), 1.0F / 6, 0.5F); }
ValueId elu(Call& call) { return call.unary(kElu, call.input(0), 1); }
ValueId leaky_relu(Call& call) {
  return call.unary(kLeakyRelu, call.input(0), static_cast<float>(call.options().real("alpha")));
}
ValueId gelu(Call& call) { return call.unary(call.options().flag("approximate") ? kGeluTanh : kGelu, call.input(0)); }
ValueId prelu(Call& call) { return call.prelu(call.input(0), call.input(1)); }
ValueId rsqrt(Call& call) { return call.unary(kReciprocal, call.unary(kSqrt, call.input(0))); }
ValueId square(Call& call) { return call.mul(call.input(0), call.input(0)); }

template <BinaryKind kKind>
ValueId binary(Call& call) {
  return call.activated(call.binary(kKind, call.input(0), call.input(1)));
}

template <BinaryKind kKind>
ValueId mirrored(Call& call) {
  return call.binary(kKind, call.input(1), call.input(0));
}

ValueId not_equal(Call& call) { return call.negated(call.equal(call.input(0), call.input(1))); }

template <BinaryKind kKind>
ValueId sum(Call& call) {
  const TensorInfo& a = call.input_info(0);
  if (!a.is_quantized()) return binary<kKind>(call);
  const double room = a.dtype == DType::kI16 ? 0x1p15 : 0x1p20;
  const double common = 2 * std::max(a.scale(), call.input_info(1).scale());
  const auto term = [&](size_t index) {
    return rescaled(call, centred(call, index, DType::kI32, room), call.input_info(index).scale() / common);
  };
  return saturated(call,
                   rescaled(call, call.binary(kKind, term(0), term(1)), common / (room * call.output_info().scale())));
}

ValueId product(Call& call) {
  if (!call.input_info(0).is_quantized()) return binary<kMul>(call);
  const auto scale = [](const TensorInfo& info) { return static_cast<float>(info.scale()); };
  const float factor = scale(call.input_info(0)) * scale(call.input_info(1)) / scale(call.output_info());
  return saturated(call, rescaled(call, call.mul(centred(call, 0), centred(call, 1)), factor));
}

ValueId floor_div(Call& call) {
  const ValueId a = call.input(0);
  const ValueId b = call.input(1);
  return is_float(call.dtype(a)) ? call.unary(kFloor, call.div(a, b))
                                 : call.div(call.sub(a, call.binary(kMod, a, b)), b);
}

ValueId squared_difference(Call& call) {
  const ValueId difference = call.sub(call.input(0), call.input(1));
  return call.mul(difference, difference);
}

ValueId add_all(Call& call) {
  ValueId total = call.input(0);
  for (const ValueId term : call.inputs_from(1)) total = call.add(total, term);
  return total;
}

ValueId select(Call& call) { return call.select(call.input(0), call.input(1), call.input(2)); }

/// A list of conditions chooses along the first axis.
ValueId select_rows(Call& call) {
  const bool is_list = call.rank(call.input(0)) == 1 && call.rank(call.input(1)) > 1;
  return call.select(is_list ? call.along(call.input(0), 0, call.rank(call.input(1))) : call.input(0), call.input(1),
                     call.input(2));
}

ValueId cast(Call& call) { return call.cast(call.input(0), call.output_info().dtype); }

ValueId bit_cast(Call& call) {
  const DType to = call.output_info().dtype;
  require_support(bits_of(to) == bits_of(call.dtype(call.input(0))), "types of different sizes are not supported");
  return call.emit(Reinterpret{to}, {call.input(0)});
}

ValueId to_real(Call& call) { return call.cast(call.real_input(0), call.output_info().dtype); }

ValueId to_integers(Call& call) {
  if (is_float(call.dtype(call.input(0)))) return quantize(call, call.input(0), call.output_info());
  return saturated(call, rescaled(call, centred(call, 0), call.input_info(0).scale() / call.output_info().scale()));
}

ValueId bucketize(Call& call) {
  const ValueId x = call.cast(call.input(0), DType::kF64);
  const ValueId is_past =
      call.at_most(call.list(DType::kF64, call.options().list("boundaries")), call.unsqueeze(x, {call.rank(x)}));
  return call.squeeze(call.reduce(ReduceKind::kSum, call.cast(is_past, DType::kI32), {call.rank(x)}), {call.rank(x)});
}

constexpr Operator kOperators[] = {
    {101, "ABS", kElementwise<unary<kAbs>>},
    {104, "CEIL", kElementwise<unary<kCeil>>},
    {108, "COS", kElementwise<unary<kCos>>},
    {47, "EXP", kElementwise<unary<kExp>>},
    {8, "FLOOR", kElementwise<unary<kFloor>>},
    {73, "LOG", kElementwise<unary<kLog>>},
    {87, "LOGICAL_NOT", kElementwise<unary<kNot>>},
    {14, "LOGISTIC", kElementwise<unary<kSigmoid>>},
    {59, "NEG", kElementwise<unary<kNeg>>},
    {116, "ROUND", kElementwise<unary<kRound>>},
    {158, "SIGN", kElementwise<unary<kSign>>},
    {66, "SIN", kElementwise<unary<kSin>>},
    {75, "SQRT", kElementwise<unary<kSqrt>>},
    {28, "TANH", kElementwise<unary<kTanh>>},
    {156, "ATAN2", kElementwise<binary<kAtan2>>},
    {160, "BITWISE_XOR", kElementwise<binary<kBitXor>>},
    {71, "EQUAL", kElementwise<binary<kEqual>>},
    {95, "FLOOR_MOD", kElementwise<binary<kMod>>},
    {58, "LESS", kElementwise<binary<kLess>>},
    {63, "LESS_EQUAL", kElementwise<binary<kLessOrEqual>>},
    {86, "LOGICAL_AND", kElementwise<binary<kAnd>>},
    {84, "LOGICAL_OR", kElementwise<binary<kOr>>},
    {55, "MAXIMUM", kElementwise<binary<kMax>>},
    {57, "MINIMUM", kElementwise<binary<kMin>>},
    {78, "POW", kElementwise<binary<kPow>>},
    {161, "RIGHT_SHIFT", kElementwise<binary<kShiftRight>>},

    {0, "ADD", in_any_order<sum<kAdd>>, 11, "activation:b pot_scale_int16:-"},
    {106, "ADD_N", kElementwise<add_all>},
    {159, "BITCAST", bit_cast},
    {147, "BUCKETIZE", bucketize, 115, "boundaries:F"},
    {53, "CAST", in_any_order<cast>},
    {6, "DEQUANTIZE", in_any_order<to_real>},
    {42, "DIV", kElementwise<binary<kDiv>>, 29, "activation:b"},
    {111, "ELU", kElementwise<elu>},
    {90, "FLOOR_DIV", kElementwise<floor_div>},
    {150, "GELU", kElementwise<gelu>, 116, "approximate:b"},
    {61, "GREATER", kElementwise<mirrored<kLess>>},
    {62, "GREATER_EQUAL", kElementwise<mirrored<kLessOrEqual>>},
    {117, "HARD_SWISH", kElementwise<hard_swish>},
    {98, "LEAKY_RELU", kElementwise<leaky_relu>, 75, "alpha:f"},
    {18, "MUL", in_any_order<product>, 21, "activation:b"},
    {72, "NOT_EQUAL", kElementwise<not_equal>},
    {54, "PRELU", kElementwise<prelu>},
    {114, "QUANTIZE", in_any_order<to_integers>},
    {19, "RELU", kElementwise<activation<1>>},
    {21, "RELU6", kElementwise<activation<3>>},
    {152, "RELU_0_TO_1", kElementwise<unit_relu>},
    {20, "RELU_N1_TO_1", kElementwise<activation<2>>},
    {76, "RSQRT", kElementwise<rsqrt>},
    {64, "SELECT", as_stored<select_rows>},
    {123, "SELECT_V2", as_stored<select>},
    {92, "SQUARE", kElementwise<square>},
    {99, "SQUARED_DIFFERENCE", kElementwise<squared_difference>},
    {41, "SUB", in_any_order<sum<kSub>>, 28, "activation:b pot_scale_int16:-"},
};

}  // namespace

std::span<const Operator> arithmetic_operators() { return kOperators; }

}  // namespace sporeling::tflite
