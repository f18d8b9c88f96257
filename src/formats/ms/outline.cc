#include "formats/ms/outline.h"

#include <algorithm>
#include <set>

#include "formats/ms/interpreter.h"
#include "formats/ms/operator_table.h"
#include "ir/ops/foreign.h"

namespace sporeling::ms {
namespace {

Recipe recipe_of(const Model& model, const FileNode& node, size_t output_count) {
  if (node.recipe) return node.recipe;
  DescribedNode described{node.op, node.options, node.dialect};
  for (const TensorId input : node.inputs) described.inputs.emplace_back(model.tensors[input].info);
  for (size_t i = 0; i < output_count; ++i) described.outputs.push_back(model.tensors[node.outputs[i]].info);
  return [described](Builder& builder, std::span<const ValueId> inputs) {
    return Call::results_of(builder, described, inputs);
  };
}

Outline outline_of(const Model& model, const Graph& graph) {
  const Function& function = model.functions[0];
  Outline outline{.inputs = function.inputs, .outputs = function.outputs, .origins = graph.origins};
  for (const FileTensor& tensor : model.tensors)
    outline.values.push_back({tensor.info, TensorType::of(Form::kUnknown, tensor.info.dtype.value_or(DType::kF32))});
  std::vector<bool> is_given(model.tensors.size());
  const auto give = [&](TensorId tensor, const Port& port) {
    is_given[tensor] = true;
    if (graph[port.value].type.form != Form::kUnknown) outline.values[tensor].type = graph[port.value].type;
  };

  for (size_t i = 0; i < function.inputs.size(); ++i) give(function.inputs[i], graph.inputs[i]);
  for (const FileNode& node : function.nodes) {
    const Origin& origin = (*graph.origins)[node.origin];
    for (const TensorId input : node.inputs) {
      if (is_given[input]) continue;
      is_given[input] = true;
      Outline::Value& value = outline.values[input];
      value.constant = model.tensors[input].load();
      value.type = value.constant->type();
    }
    for (size_t i = 0; i < origin.outputs.size(); ++i) give(node.outputs[i], origin.outputs[i]);
    outline.nodes.push_back({Origin{origin.name, origin.type},
                             node.primitive,
                             node.foreign,
                             node.inputs,
                             {node.outputs.begin(), node.outputs.begin() + std::ssize(origin.outputs)},
                             recipe_of(model, node, origin.outputs.size())});
  }
  return outline;
}

class Assembler {
 public:
  Assembler(const Model& model, const Graph& graph)
      : nodes_(model.functions[0].nodes), log_(graph), makers_(model.tensors.size(), kMade) {
    for (size_t i = 0; i < nodes_.size(); ++i) {
      for (const TensorId output : nodes_[i].outputs) makers_[output] = i;
    }
  }

  void add(const Turn& turn) {
    if (!turn.call) {
      const Origin origin = log_[nodes_[turn.node].origin];
      return place(nodes_[turn.node], log_.add(origin.name, origin.type));
    }
    FileNode call{.inputs = turn.inputs, .outputs = turn.outputs};
    const std::vector<size_t> replaced = makers_of(turn.outputs);
    const bool is_guided = std::ranges::all_of(
        replaced, [&](size_t i) { return !nodes_[i].foreign || nodes_[i].foreign->has_shape_rule(); });
    if (is_guided) {
      for (const size_t i : replaced) place(nodes_[i], kNoOrigin);
      call.inputs.insert(call.inputs.end(), turn.outputs.begin(), turn.outputs.end());
    }
    call.become_call(turn.call, call.inputs.size() - turn.inputs.size());
    place(std::move(call), log_.add(turn.name, "Delegate"));
  }

  Graph finish(Model& model) {
    model.functions[0].nodes = std::move(placed_);
    return interpret(model, log_);
  }

 private:
  static constexpr size_t kMade = SIZE_MAX;

  void place(FileNode node, OriginId origin) {
    node.origin = origin;
    for (const TensorId output : node.outputs) makers_[output] = kMade;
    placed_.push_back(std::move(node));
  }

  /// In order, the nodes that it would take to make these from what there is.
  std::vector<size_t> makers_of(std::vector<TensorId> wanted) const {
    std::set<size_t> found;
    while (!wanted.empty()) {
      const size_t maker = makers_[wanted.back()];
      wanted.pop_back();
      if (maker != kMade && found.insert(maker).second)
        wanted.insert(wanted.end(), nodes_[maker].inputs.begin(), nodes_[maker].inputs.end());
    }
    return {found.begin(), found.end()};
  }

  std::vector<FileNode> nodes_;
  NodeLog log_;
  std::vector<size_t> makers_;  ///< For each tensor that nothing placed has made.
  std::vector<FileNode> placed_;
};

}  // namespace

std::optional<Graph> revise(Model model, const Graph& graph, const Reviser& reviser) {
  const std::vector<Turn> turns = reviser(outline_of(model, graph));
  if (turns.empty()) return std::nullopt;
  Assembler assembler(model, graph);
  for (const Turn& turn : turns) assembler.add(turn);
  return assembler.finish(model);
}

}  // namespace sporeling::ms
