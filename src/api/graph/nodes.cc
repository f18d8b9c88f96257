#include "api/graph/nodes.h"

#include "api/graph/infer.h"

namespace sporeling::api::graph {

NodeObject constant_node(Literal literal) {
  NodeObject node;
  node.kind = NodeObject::Kind::kConstant;
  node.type = "Constant";
  if (!literal.is_text()) node.abstract = abstract_of(literal.numbers);
  node.literal = std::move(literal);
  return node;
}

NodeObject operator_node(GraphObject& graph, std::string type, std::vector<NodeObject*> inputs) {
  NodeObject node;
  node.graph = &graph;
  node.name = node.type = std::move(type);
  node.inputs = std::move(inputs);
  return node;
}

NodeObject& add_inferred(Manager& manager, NodeObject node) {
  manager.infers ? void(node.abstract = infer(node)) : infer_quietly(node);
  return manager.add_node(std::move(node));
}

NodeObject& add_item(Manager& manager, GraphObject& graph, NodeObject& tuple, size_t index) {
  NodeObject& position =
      manager.add_node(constant_node({Literal::Kind::kNumber, Tensor::copy_of({DType::kI64, {}}, &index)}));
  return add_inferred(manager, operator_node(graph, "TupleGetItem", {&tuple, &position}));
}

}  // namespace sporeling::api::graph
