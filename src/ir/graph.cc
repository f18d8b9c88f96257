#include "ir/graph.h"

#include "base/text.h"

namespace sporeling {

void append(std::string& text, const Origin& origin) { text += concat("node '", origin.name, "' (", origin.type, ")"); }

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

double count_flops(const Graph& graph) {
  double flops = 0;
  for (const Node& node : graph.nodes) {
    if (node.op) flops += node.op.flops(describe_operands(graph, node.operands), node.type.shape);
  }
  return flops;
}

}  // namespace sporeling
