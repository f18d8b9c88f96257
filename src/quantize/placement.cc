#include "quantize/placement.h"

#include <algorithm>
#include <numeric>

#include "formats/writing/patterns.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/movement.h"
#include "ir/ops/reductions.h"
#include "ir/ops/shapes.h"
#include "ir/ops/spatial.h"

namespace sporeling::quantize {

namespace {

bool only_moves(const Op& op) {
  const auto* pool = op.as<Pool>();
  return only_relabels(op) || op.as<Transpose>() != nullptr || op.as<Slice>() != nullptr ||
         op.as<Concat>() != nullptr || (pool != nullptr && pool->kind == Pool::Kind::kMax);
}

bool adds_or_multiplies(const Op& op) {
  const auto* binary = op.as<Binary>();
  return binary != nullptr && (binary->kind == BinaryKind::kAdd || binary->kind == BinaryKind::kMul);
}

/// The operands that a node would read as bytes. None if it has no such kernel.
std::vector<ValueId> byte_operands(const Graph& graph, const Node& node) {
  const Op& op = node.op;
  if (node.type.dtype != DType::kF32) return {};
  if (op.as<Concat>() != nullptr) return node.operands;
  if (adds_or_multiplies(op) && !graph[node.operands[1]].is_constant()) return node.operands;
  const bool averages =
      op.as<Pool>() != nullptr || (op.as<Reduce>() != nullptr && op.as<Reduce>()->kind == ReduceKind::kMean);
  if (only_moves(op) || averages || adds_or_multiplies(op) || op.as<Unary>() != nullptr) return {node.operands[0]};
  return {};
}

/// Whether the kernel that computes a value also computes its only user, with no rounding between.
bool is_inner(const Graph& graph, const Patterns& patterns, ValueId value) {
  const ValueId user = patterns.sole_user(value);
  if (user == kNoValue || only_moves(graph[value].op)) return false;
  const Node& next = graph[user];
  const auto* unary = next.op.as<Unary>();
  return (unary != nullptr && unary->function.kind == UnaryKind::kClamp) ||
         (adds_or_multiplies(next.op) && graph[next.operands[1]].is_constant());
}

}  // namespace

Placement::Placement(const Graph& graph, std::span<const Layer* const> layers)
    : is_stored(graph.nodes.size()), leader(graph.nodes.size()) {
  const auto count = static_cast<ValueId>(graph.nodes.size());
  std::vector<bool> comes_from_layer(count);
  std::vector<bool> leads_to_layer(count);
  for (const Layer* layer : layers) {
    if (layer->kind != Layer::Kind::kTable) leads_to_layer[graph[layer->value].operands[0]] = true;
    comes_from_layer[layer->value] = layer->kind == Layer::Kind::kConvolution;
  }
  for (ValueId value = 0; value < count; ++value) {
    const std::vector<ValueId> operands = byte_operands(graph, graph[value]);
    if (!operands.empty())
      comes_from_layer[value] = std::ranges::all_of(operands, [&](ValueId each) { return comes_from_layer[each]; });
  }

  const Patterns patterns(graph);
  std::iota(leader.begin(), leader.end(), 0);
  const auto leader_of = [&](ValueId value) {
    for (; leader[value] != value; value = leader[value]) leader[value] = leader[leader[value]];
    return value;
  };
  for (ValueId value = count; value-- > 0;) {
    if (!comes_from_layer[value] || !leads_to_layer[value]) continue;
    is_stored[value] = !is_inner(graph, patterns, value);
    for (const ValueId operand : byte_operands(graph, graph[value])) {
      leads_to_layer[operand] = true;
      if (only_moves(graph[value].op)) leader[leader_of(operand)] = leader_of(value);
    }
  }
  for (ValueId value = 0; value < count; ++value) leader[value] = leader_of(value);
}

}  // namespace sporeling::quantize
