#include "ir/graph.h"

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace sporeling {

void append(std::string& text, const Origin& origin) { text += concat("node '", origin.name, "' (", origin.type, ")"); }

void fail_at(const Graph& graph, OriginId origin, const Error& error) {
  if (origin == kNoOrigin) fail(error.fault(), error.what());
  fail(error.fault(), (*graph.origins)[origin], ": ", error.what());
}

std::vector<TensorType> types_of(const Graph& graph, std::span<const Port> ports) {
  std::vector<TensorType> types;
  types.reserve(ports.size());
  for (const Port& port : ports) types.push_back(graph[port.value].type);
  return types;
}

bool is_folded(const Graph& graph, const Origin& origin) {
  return std::ranges::all_of(origin.outputs, [&](const Port& port) { return graph[port.value].is_constant(); });
}

std::optional<size_t> variable_at(const Graph& graph, ValueId value) {
  const auto found = std::ranges::lower_bound(graph.variables, value, {}, &Variable::present);
  if (found == graph.variables.end() || found->present != value) return std::nullopt;
  return found - graph.variables.begin();
}

Graph expose_variables(Graph graph) {
  for (const Variable& variable : std::exchange(graph.variables, {})) {
    graph.inputs.push_back({"", variable.present});
    graph.outputs.push_back({"", variable.next});
  }
  return graph;
}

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
  ValueId kept = 0;
  for (ValueId value = 0; value < std::ssize(moved); ++value) {
    if (!is_live[value]) continue;
    for (ValueId& operand : graph.nodes[value].operands) operand = moved[operand];
    if (kept != value) graph.nodes[kept] = std::move(graph.nodes[value]);
    moved[value] = kept++;
  }
  graph.nodes.resize(kept);
  for (Port& port : graph.inputs) port.value = moved[port.value];
  for (Port& port : graph.outputs) port.value = moved[port.value];
  for (ValueId& effect : graph.effects) effect = moved[effect];
  return graph;
}

std::vector<int> count_uses(const Graph& graph) {
  std::vector<int> uses(graph.nodes.size());
  for (const Node& node : graph.nodes) {
    for (ValueId operand : node.operands) ++uses[operand];
  }
  for (const Port& output : graph.outputs) ++uses[output.value];
  return uses;
}

std::vector<Operand> describe_operands(const Graph& graph, std::span<const ValueId> operands) {
  std::vector<Operand> described;
  described.reserve(operands.size());
  for (ValueId operand : operands) {
    const Node& node = graph[operand];
    described.push_back({node.type.dtype, node.type.shape, node.value.get()});
  }
  return described;
}

double work_of(const Graph& graph, const Node& node) {
  const std::vector<Operand> operands = describe_operands(graph, node.operands);
  double reading = 0;
  for (const Operand& operand : operands) reading += volume_of(operand.shape);
  const Shape& result = node.type.shape;
  return volume_of(result) + node.op.flops(operands, result) + node.op.work(operands, result).value_or(reading);
}

double count_flops(const Graph& graph) {
  double flops = 0;
  for (const Node& node : graph.nodes) {
    if (node.op) flops += node.op.flops(describe_operands(graph, node.operands), node.type.shape);
  }
  return flops;
}

}  // namespace sporeling
