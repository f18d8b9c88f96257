#pragma once

#include <array>
#include <string>

#include "base/text.h"
#include "ir/elements.h"
#include "ir/graph.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/gather.h"
#include "ir/ops/movement.h"
#include "ir/ops/products.h"
#include "ir/ops/reductions.h"
#include "ir/ops/resize.h"
#include "ir/ops/spatial.h"

namespace sporeling {

/// The primitive's name, or its function's if it is elementwise.
inline std::string name_of(const Op& op) {
  static constexpr std::array kUnary = {
      "Abs", "Neg",         "Sign",      "Floor", "Ceil", "Round",    "Sqrt",     "Reciprocal", "Exp",
      "Log", "Sin",         "Cos",       "Erf",   "Tanh", "Sigmoid",  "Softplus", "Clamp",      "LeakyRelu",
      "Elu", "HardSigmoid", "HardSwish", "Silu",  "Gelu", "GeluTanh", "Not",      "IsNan"};
  static constexpr std::array kBinary = {"Add",       "Sub", "Mul", "Div", "Min",   "Max",  "Pow",        "Mod",
                                         "Remainder", "And", "Or",  "Xor", "Equal", "Less", "LessOrEqual"};
  static_assert(kUnary.size() == static_cast<size_t>(UnaryKind::kIsNan) + 1);
  static_assert(kBinary.size() == static_cast<size_t>(BinaryKind::kLessOrEqual) + 1);
  const auto named = [&](const auto& names, auto kind) {
    const auto index = static_cast<size_t>(kind);
    return index < names.size() ? std::string(names[index]) : concat(op.name(), index);
  };
  if (const auto* unary = op.as<Unary>()) return named(kUnary, unary->function.kind);
  if (const auto* binary = op.as<Binary>()) return named(kBinary, binary->kind);
  return std::string(op.name());
}

/// Spells "Sigmoid Mul".
inline std::string operations_of(const Graph& graph) {
  std::string text;
  for (const Node& node : graph.nodes) {
    if (node.op) text += concat(text.empty() ? "" : " ", name_of(node.op));
  }
  return text;
}

inline void append(std::string& text, const Window& window) {
  for (const WindowAxis& axis : window.axes) {
    text += concat("{size ", axis.size, " stride ", axis.stride, " dilation ", axis.dilation, " pads ", axis.pad_begin,
                   " ", axis.pad_end, "} ");
  }
  text += concat("padding ", static_cast<int>(window.padding), window.round_up ? " round_up" : "");
}

inline std::string attributes_of(const Op& op) {
  if (const auto* p = op.as<Unary>()) return concat(p->function.alpha, " ", p->function.beta);
  if (const auto* p = op.as<Conv>()) return concat(p->window, " groups ", p->groups);
  if (const auto* p = op.as<Pool>()) return concat(p->window, " kind ", static_cast<int>(p->kind));
  if (const auto* p = op.as<MatMul>()) return p->transpose_b ? "transpose_b" : "";
  if (const auto* p = op.as<Attention>()) return p->nan_as_zero ? "nan_as_zero" : "";
  if (const auto* p = op.as<Transpose>()) return concat(p->order);
  if (const auto* p = op.as<Slice>()) return concat("axes ", p->axes);
  if (const auto* p = op.as<Concat>()) return concat("axis ", p->axis);
  if (const auto* p = op.as<Gather>()) return concat("axis ", p->axis);
  if (const auto* p = op.as<Pad>()) return concat("mode ", static_cast<int>(p->mode));
  if (const auto* p = op.as<Reduce>()) return concat("axes ", p->axes, " kind ", static_cast<int>(p->kind));
  if (const auto* p = op.as<Softmax>()) return concat("axis ", p->axis, p->logarithm ? " logarithm" : "");
  if (const auto* p = op.as<Normalize>()) return concat("first_axis ", p->first_axis, " epsilon ", p->epsilon);
  if (const auto* p = op.as<Resize>()) {
    return concat("filter ", static_cast<int>(p->filter), " coordinates ", static_cast<int>(p->coordinates));
  }
  return "";
}

/// A line for each node, and one for the outputs.
inline std::string describe(const Graph& graph) {
  std::string text;
  for (size_t value = 0; value < graph.nodes.size(); ++value) {
    const Node& node = graph.nodes[value];
    text += concat("\n  v", value, " ", node.type, " = ");
    if (node.op) {
      text += name_of(node.op);
      for (ValueId operand : node.operands) text += concat(" v", operand);
      text += concat("  ", attributes_of(node.op));
    } else if (node.is_constant() && element_count(node.type.shape) <= kMaxRank) {
      for (double element : load_all<double>(node.value->tensor())) text += concat(element, " ");
    } else {
      text += node.is_constant() ? "constant" : "input";
    }
  }
  text += "\n  outputs:";
  for (const Port& output : graph.outputs) text += concat(" v", output.value);
  return text + "\n";
}

}  // namespace sporeling
