#include "runtime/reference_run.h"

namespace sporeling {

std::vector<Tensor> evaluate_graph(const Graph& graph, std::span<const Tensor> inputs) {
  std::vector<Tensor> values(graph.nodes.size());
  for (size_t i = 0; i < inputs.size(); ++i) values[graph.inputs[i].value] = inputs[i];
  for (size_t value = 0; value < graph.nodes.size(); ++value) {
    const Node& node = graph.nodes[value];
    if (node.is_constant()) {
      values[value] = node.value->tensor();
    } else if (node.op) {
      std::vector<Tensor> operands;
      operands.reserve(node.operands.size());
      for (ValueId operand : node.operands) operands.push_back(values[operand]);
      values[value] = Tensor(node.type);
      node.op.evaluate(operands, values[value]);
    }
  }
  return values;
}

}  // namespace sporeling
