#include "passes/rewrite.h"

#include <utility>

#include "base/error.h"

namespace sporeling {
namespace {

Graph prune(Graph graph) {
  std::vector<bool> is_live(graph.nodes.size());
  for (const Port& port : graph.inputs) is_live[port.value] = true;
  for (const Port& port : graph.outputs) is_live[port.value] = true;
  for (ValueId effect : graph.effects) is_live[effect] = true;
  for (size_t value = graph.nodes.size(); value-- > 0;) {
    if (!is_live[value]) continue;
    for (ValueId operand : graph.nodes[value].operands) is_live[operand] = true;
  }

  std::vector<ValueId> moved(graph.nodes.size());
  std::vector<Node> kept;
  for (size_t value = 0; value < graph.nodes.size(); ++value) {
    if (!is_live[value]) continue;
    moved[value] = static_cast<ValueId>(kept.size());
    kept.push_back(std::move(graph.nodes[value]));
    for (ValueId& operand : kept.back().operands) operand = moved[operand];
  }
  graph.nodes = std::move(kept);
  for (Port& port : graph.inputs) port.value = moved[port.value];
  for (Port& port : graph.outputs) port.value = moved[port.value];
  for (ValueId& effect : graph.effects) effect = moved[effect];
  return graph;
}

}  // namespace

Rewriter::Rewriter(const Graph& source, std::span<const Rule> rules, const std::span<const Shape>* shapes)
    : source_(source),
      rules_(rules),
      builder_(shapes != nullptr ? Builder::Sizes::kFinal : Builder::Sizes::kDeclared),
      copies_(source.nodes.size(), kNoValue) {
  for (size_t i = 0; i < source.inputs.size(); ++i) {
    const Port& input = source.inputs[i];
    TensorType type = source[input.value].type;
    if (shapes != nullptr) type.shape = (*shapes)[i];
    copies_[input.value] = builder_.input(input.name, type);
  }
}

ValueId Rewriter::copy_through(ValueId value) {
  for (; next_ <= value; ++next_) {
    if (copies_[next_] != kNoValue) continue;
    const Node& node = source_[next_];
    try {
      copies_[next_] = copy(node);
    } catch (const Error& error) {
      if (node.origin == kNoOrigin) throw;
      fail(error.fault(), (*source_.origins)[node.origin], ": ", error.what());
    }
  }
  return copies_[value];
}

ValueId Rewriter::copy(const Node& node) {
  builder_.set_origin(node.origin);
  if (node.is_constant()) return builder_.constant(node.value);
  std::vector<ValueId> operands = node.operands;
  for (ValueId& operand : operands) operand = copies_[operand];
  return apply_rules(builder_.add(node.op, std::move(operands)));
}

ValueId Rewriter::apply_rules(ValueId value) {
  if (builder_[value].stage != Stage::kData || builder_.dtype(value) != DType::kF32) return value;
  for (const Rule rule : rules_) {
    const ValueId equal = rule(builder_, value);
    // A pattern's one-element constants may have had more axes than the tensor that it works on.
    if (equal != kNoValue && builder_.rank(equal) == builder_.rank(value)) return equal;
  }
  return value;
}

Graph Rewriter::finish() && {
  if (!source_.nodes.empty()) copy_through(static_cast<ValueId>(source_.nodes.size() - 1));
  for (const Port& output : source_.outputs) builder_.output(output.name, copies_[output.value]);
  for (ValueId effect : source_.effects) builder_.effect(copies_[effect]);
  return prune(std::move(builder_).finish(source_.origins));
}

}  // namespace sporeling
