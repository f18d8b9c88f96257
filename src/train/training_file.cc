#include "train/training_file.h"

#include <unordered_set>

#include "ir/ops/elementwise.h"
#include "ir/ops/movement.h"
#include "ir/ops/training.h"

namespace sporeling::train {
namespace {

bool has_part(const std::string& name, std::string_view part) { return name.find(part) != name.npos; }

/// Callbacks then see only the nodes that the outputs need.
void forget_unused_origins(Graph& graph) {
  std::vector<bool> is_needed(graph.nodes.size());
  for (const Port& output : graph.outputs) is_needed[output.value] = true;
  for (size_t value = is_needed.size(); value-- > 0;) {
    for (const ValueId operand : graph.nodes[value].operands)
      is_needed[operand] = is_needed[operand] || is_needed[value];
  }
  auto origins = std::make_shared<std::vector<Origin>>(*graph.origins);
  for (Origin& origin : *origins) {
    // A node that only hands on a needed value may wait for later ones.
    const auto gives = [&](const Port& output) {
      return is_needed[output.value] && std::ranges::all_of(origin.inputs, [&](const Port& input) {
               return input.value <= output.value || graph[input.value].is_constant();
             });
    };
    if (std::ranges::none_of(origin.outputs, gives)) origin.inputs = origin.outputs = {};
  }
  graph.origins = origins;
}

void shift(Graph& graph, ValueId by, OriginId origins_by) {
  for (Node& node : graph.nodes) {
    for (ValueId& operand : node.operands) operand += by;
    if (node.origin != kNoOrigin) node.origin += origins_by;
  }
  auto origins = std::make_shared<std::vector<Origin>>(*graph.origins);
  std::vector lists = {&graph.inputs, &graph.outputs};
  for (Origin& origin : *origins) lists.insert(lists.end(), {&origin.inputs, &origin.outputs});
  for (std::vector<Port>* ports : lists) {
    for (Port& port : *ports) port.value += by;
  }
  graph.origins = origins;
  for (ValueId& effect : graph.effects) effect += by;
  for (Variable& variable : graph.variables) {
    variable.present += by;
    variable.next += by;
  }
}

/// Makes an input's node a view of one of the backbone's outputs.
bool connect(const Graph& backbone, Node& input) {
  for (const Dims& order : {Dims::iota(input.type.shape.rank()), Dims{0, 2, 3, 1}, Dims{0, 3, 1, 2}}) {
    for (const Port& output : backbone.outputs) {
      const TensorType& type = backbone[output.value].type;
      if (type.shape.rank() != order.rank() || input.type != TensorType{type.dtype, type.shape.permuted(order)})
        continue;
      input.op = Transpose{order};
      input.operands = {output.value};
      return true;
    }
  }
  return false;
}

}  // namespace

std::vector<Port> find_predictions(const Graph& graph, std::span<const std::string> loss_names) {
  std::unordered_set<ValueId> of_network;
  std::vector<Port> predictions;
  for (const Origin& origin : *graph.origins) {
    if (has_part(origin.name, "Gradients")) continue;
    if (std::ranges::none_of(loss_names, [&](const std::string& name) { return has_part(origin.name, name); })) {
      for (const Port& output : origin.outputs) {
        if (graph[output.value].op) of_network.insert(output.value);
      }
      continue;
    }
    for (const Port& input : origin.inputs) {
      if (of_network.erase(input.value) > 0) predictions.push_back(input);
    }
  }
  return predictions.empty() ? graph.outputs : predictions;
}

Graph for_inference(Graph graph, std::span<const Variable> variables, std::vector<Port> outputs) {
  for (const Variable& variable : variables) {
    if (variable.name.empty() || static_cast<size_t>(variable.present) >= graph.nodes.size()) continue;
    Node& node = graph.nodes[variable.present];
    node.stage = Stage::kConstant;
    node.value = std::make_shared<Constant>(variable.initial);
    node.value->lineage().name = variable.name;
  }
  std::erase_if(graph.variables, [](const Variable& variable) { return !variable.name.empty(); });
  if (!std::ranges::equal(graph.outputs, outputs, {}, &Port::value, &Port::value) && !graph.notes.empty()) {
    graph.notes.resize(graph.inputs.size());
    graph.notes.resize(graph.inputs.size() + outputs.size());
  }
  graph.outputs = std::move(outputs);
  graph.effects.clear();
  graph.training_file = nullptr;
  forget_unused_origins(graph);
  return graph;
}

std::string rewritten_file(const Graph& graph) {
  const std::span<const std::byte> file = graph.training_file->bytes();
  std::string bytes(graph.training_file->content());
  for (const Variable& variable : graph.variables) {
    if (variable.name.empty() || variable.initial.count() == 0) continue;
    const auto offset = reinterpret_cast<uintptr_t>(variable.stored.place) - reinterpret_cast<uintptr_t>(file.data());
    require_support(offset < file.size(), "'", variable.name,
                    "' is compressed or in another file, so only the inference graph can be written");
    const Tensor stored = result_of(Cast{variable.stored.dtype}, {&variable.initial, 1});
    std::copy_n(reinterpret_cast<const char*>(stored.bytes()), byte_size(stored.type()), &bytes[offset]);
  }
  return bytes;
}

Graph joined(const Graph& backbone, Graph head) {
  shift(head, static_cast<ValueId>(backbone.nodes.size()), static_cast<OriginId>(backbone.origins->size()));
  head.nodes.insert(head.nodes.begin(), backbone.nodes.begin(), backbone.nodes.end());
  head.variables.insert(head.variables.begin(), backbone.variables.begin(), backbone.variables.end());
  auto origins = std::make_shared<std::vector<Origin>>(*backbone.origins);
  origins->insert(origins->end(), head.origins->begin(), head.origins->end());
  head.origins = origins;
  head.notes.clear();
  head.has_channels_last = backbone.has_channels_last;
  const size_t count =
      std::erase_if(head.inputs, [&](const Port& input) { return connect(backbone, head.nodes[input.value]); });
  if (count == 0)
    fail(Fault::kInvalidArgument, "no output of the backbone has the type and shape of an input of the head");
  head.inputs.insert(head.inputs.begin(), backbone.inputs.begin(), backbone.inputs.end());
  return head;
}

}  // namespace sporeling::train
