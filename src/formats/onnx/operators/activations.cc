#include <limits>

#include "formats/onnx/operator_table.h"

namespace sporeling::onnx {
namespace {

using enum UnaryKind;

constexpr float kInfinity = std::numeric_limits<float>::infinity();

ValueId relu(Call& call) {
  const ValueId x = call.input(0);
  if (!is_float(call.dtype(x))) return call.binary(BinaryKind::kMax, x, call.scalar_like(x, 0));
  return call.unary(kClamp, x, 0, kInfinity);
}

/// Sets `bound` to input `index` if there is one. Returns false unless that is a constant which a float holds exactly.
bool read_float_bound(const Call& call, size_t index, float& bound) {
  if (!call.has_input(index)) return true;
  const ValueId value = call.as_scalar(call.input(index));
  if (!call.is_constant(value)) return false;
  const double number = call.numbers(value)[0];
  bound = static_cast<float>(number);
  return bound == number;
}

ValueId clip(Call& call) {
  ValueId x = call.input(0);
  float low = call.attributes().real("min", -kInfinity);
  float high = call.attributes().real("max", kInfinity);
  const bool takes_inputs = call.opset() >= 11;
  require(takes_inputs ? !call.attributes().has("min") && !call.attributes().has("max")
                       : is_float(call.dtype(x)) && !call.has_input(1) && !call.has_input(2),
          "it is not in the form that operator set ", call.opset(), " gives it");
  if (is_float(call.dtype(x)) && read_float_bound(call, 1, low) && read_float_bound(call, 2, high)) {
    return call.unary(kClamp, x, low, high);
  }
  if (call.has_input(1)) x = call.binary(BinaryKind::kMax, x, call.as_scalar(call.input(1)));
  if (call.has_input(2)) x = call.binary(BinaryKind::kMin, x, call.as_scalar(call.input(2)));
  return x;
}

ValueId leaky_relu(Call& call) { return call.unary(kLeakyRelu, call.input(0), call.attributes().real("alpha", 0.01F)); }

ValueId prelu(Call& call) {
  const ValueId x = call.input(0);
  return call.prelu(x, call.input(1));
}

ValueId thresholded_relu(Call& call) {
  const ValueId x = call.input(0);
  const ValueId passes = call.less(call.scalar_like(x, call.attributes().real("alpha", 1)), x);
  return call.select(passes, x, call.scalar_like(x, 0));
}

ValueId elu(Call& call) { return call.unary(kElu, call.input(0), call.attributes().real("alpha", 1)); }

ValueId selu(Call& call) {
  const ValueId curve = call.unary(kElu, call.input(0), call.attributes().real("alpha", 1.67326324F));
  return call.scaled(curve, call.attributes().real("gamma", 1.05070099F));
}

ValueId celu(Call& call) {
  const ValueId x = call.input(0);
  const ValueId alpha = call.scalar_like(x, call.attributes().real("alpha", 1));
  const ValueId curve = call.mul(call.sub(call.unary(kExp, call.div(x, alpha)), call.scalar_like(x, 1)), alpha);
  return call.select(call.less(x, call.scalar_like(x, 0)), curve, x);
}

ValueId hard_sigmoid(Call& call) {
  const Attributes& attributes = call.attributes();
  return call.unary(kHardSigmoid, call.input(0), attributes.real("alpha", 0.2F), attributes.real("beta", 0.5F));
}

ValueId hard_swish(Call& call) { return call.unary(kHardSwish, call.input(0), 1.0F / 6, 0.5F); }

ValueId swish(Call& call) {
  const ValueId x = call.input(0);
  const float alpha = call.attributes().real("alpha", 1);
  return alpha == 1 ? call.unary(kSilu, x) : call.mul(x, call.unary(kSigmoid, call.scaled(x, alpha)));
}

UnaryKind gelu_kind(const FileNode& node) {
  return choose<UnaryKind>(node.attributes, "approximate", {{"none", kGelu}, {"tanh", kGeluTanh}});
}

ValueId gelu(Call& call) { return call.unary(gelu_kind(call.node()), call.input(0)); }

ValueId mish(Call& call) { return call.mul(call.input(0), call.unary(kTanh, call.unary(kSoftplus, call.input(0)))); }

ValueId softsign(Call& call) {
  const ValueId x = call.input(0);
  return call.div(x, call.add(call.unary(kAbs, x), call.scalar_like(x, 1)));
}

ValueId shrink(Call& call) {
  const ValueId x = call.widened(call.input(0));
  const ValueId bound = call.scalar_like(x, call.attributes().real("lambd", 0.5F));
  const double bias = call.attributes().real("bias", 0);
  const ValueId high = call.select(call.less(bound, x), call.shifted(x, -bias), call.scalar_like(x, 0));
  return call.narrowed(call.select(call.less(x, call.unary(kNeg, bound)), call.shifted(x, bias), high),
                       call.dtype(call.input(0)));
}

constexpr Operator kOperators[] = {
    {"Shrink", 1, shrink, "bias lambd"},
    {"Celu", 1, in_float32<celu>, "alpha"},
    {"Clip", 3, clip, "max min"},
    {"Elu", 1, elu, "alpha"},
    {"Gelu", 1, gelu, "approximate", screen_by<gelu_kind>},
    {"HardSigmoid", 1, hard_sigmoid, "alpha beta"},
    {"HardSwish", 1, hard_swish},
    {"LeakyRelu", 1, leaky_relu, "alpha"},
    {"Mish", 1, mish},
    {"PRelu", 2, prelu},
    {"Relu", 1, relu},
    {"Selu", 1, in_float32<selu>, "alpha gamma"},
    {"Softsign", 1, softsign},
    {"Swish", 1, swish, "alpha"},
    {"ThresholdedRelu", 1, thresholded_relu, "alpha"},
};

}  // namespace

std::span<const Operator> activation_operators() { return kOperators; }

}  // namespace sporeling::onnx
