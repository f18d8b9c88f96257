#include "api/graph/loaded.h"

#include "api/graph/nodes.h"
#include "formats/nesting.h"
#include "formats/read_model.h"
#include "ir/lineage.h"

namespace sporeling::api::graph {
namespace {

/// As a body within one node of another graph.
Graph adopted(Graph body, const Builder& builder) {
  body.origins = builder.graph().origins;
  for (Node& node : body.nodes) {
    node.origin = builder.origin();
    node.op = with_bodies(node.op, [&](const Graph& inner) { return adopted(inner, builder); });
  }
  return body;
}

std::vector<ValueId> copy_into(Builder& builder, const Graph& model, std::span<const ValueId> inputs) {
  const Graph graph = adopted(with_weights(model), builder);
  std::vector<ValueId> copies(graph.nodes.size(), kNoValue);
  for (size_t i = 0; i < inputs.size(); ++i) {
    const TensorType& declared = graph[graph.inputs[i].value].type;
    const TensorType given = builder.type(copies[graph.inputs[i].value] = inputs[i]);
    require(declared.form != Form::kTensor || without_extents(declared) == without_extents(given),
            "the model's input '", graph.inputs[i].name, "' is ", declared, ", but got ", given);
  }
  for (size_t value = 0; value < copies.size(); ++value) {
    Node node = graph.nodes[value];
    for (ValueId& operand : node.operands) operand = copies[operand];
    if (node.op) copies[value] = builder.add(node.op, std::move(node.operands));
    if (node.is_constant() && node.value) copies[value] = builder.constant(node.value);
  }
  for (const ValueId effect : graph.effects) builder.effect(copies[effect]);
  std::vector<ValueId> outputs;
  outputs.reserve(graph.outputs.size());
  for (const Port& output : graph.outputs) outputs.push_back(copies[output.value]);
  return outputs;
}

}  // namespace

GraphObject& load_graph(Manager& manager, const std::string& path) {
  const auto model = std::make_shared<const Graph>(read_model(std::make_shared<const FileBytes>(path)));
  require_support(model->variables.empty(), "the model keeps a state from run to run, which a graph cannot");
  end_loans(*model);

  GraphObject& graph = manager.add(GraphObject());
  for (const Port& input : model->inputs) {
    NodeObject placeholder = operator_node(graph, "Placeholder", {});
    placeholder.kind = NodeObject::Kind::kPlaceholder;
    placeholder.abstract = {(*model)[input.value].type};
    graph.parameters.emplace_back(&manager.add_node(std::move(placeholder)))->name = input.name;
  }
  NodeObject node = operator_node(graph, "Model", graph.parameters);
  node.result_count = model->outputs.size();
  node.recipe = [model](Builder& builder, std::span<const ValueId> operands) {
    return copy_into(builder, *model, operands);
  };
  std::vector<Abstract> results;
  for (const TensorType& type : types_of(*model, model->outputs)) results.push_back({type});
  node.abstract = results.size() == 1 ? results[0] : Abstract{.items = results};
  graph.output = &manager.add_node(std::move(node));
  if (results.size() == 1) return graph;

  std::vector<NodeObject*> items(results.size());
  for (size_t i = 0; i < items.size(); ++i) items[i] = &add_item(manager, graph, *graph.output, i);
  graph.output = &add_inferred(manager, operator_node(graph, "MakeTuple", items));
  return graph;
}

}  // namespace sporeling::api::graph
