#include "train/step_graph.h"

#include <numeric>

#include "ir/composer.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/gradients.h"
#include "ir/ops/movement.h"
#include "ir/ops/numerics.h"
#include "ir/ops/products.h"
#include "ir/ops/training.h"
#include "passes/gradients/differentiate.h"
#include "passes/pipeline.h"
#include "passes/rules.h"

namespace sporeling::train {
namespace {

/// Copies a graph with its layers in their modes, and its frozen variables as constants.
class ModeSetter {
 public:
  ModeSetter(const Sized& sized, std::vector<bool> is_frozen, const Modes& modes)
      : sized_(sized),
        is_frozen_(std::move(is_frozen)),
        modes_(modes),
        builder_(Builder::Sizes::kFinal, sized.graph.origins),
        c_(builder_) {}

  StepGraph copy(std::span<const Variable> variables) && {
    const Graph& graph = sized_.graph;
    std::vector<bool> learns(graph.nodes.size());
    for (size_t value = 0; value < learns.size(); ++value) learns[value] = thaw_statistics(graph.nodes[value]);
    for (const Port& input : graph.inputs) copies_.push_back(builder_.input(input.name, graph[input.value].type));
    key_ = builder_.input("", {DType::kI64, {2}});
    for (size_t i = 0; i < variables.size(); ++i) {
      if (is_frozen_[i]) copies_[sized_.first_variable + i] = builder_.constant(variables[i].initial);
    }
    for (size_t value = copies_.size(); value < graph.nodes.size(); ++value)
      copies_.push_back(copy(graph.nodes[value], learns[value]));
    for (const Port& output : graph.outputs) builder_.output("", copies_[output.value]);
    for (const ValueId next : next_statistics_) builder_.output("", next);
    for (const ValueId effect : graph.effects) builder_.effect(copies_[effect]);
    return {std::move(builder_).finish(), statistics_};
  }

 private:
  /// Whether it is a batch norm that learns its statistics.
  bool thaw_statistics(const Node& node) {
    const auto* norm = node.op.as<BatchNorm>();
    if (norm == nullptr || norm->momentum == 0) return false;
    const auto scale = sized_.variable_behind(node.operands[1]);
    const auto mean = sized_.variable_behind(node.operands[3]);
    const auto variance = sized_.variable_behind(node.operands[4]);
    if (!mean || !variance || (scale && is_frozen_[*scale])) return false;
    is_frozen_[*mean] = is_frozen_[*variance] = false;
    return true;
  }

  ValueId copy(const Node& node, bool learns) {
    builder_.set_origin(node.origin);
    if (node.is_constant()) return builder_.constant(node.value);
    std::vector<ValueId> operands = node.operands;
    for (ValueId& operand : operands) operand = copies_[operand];
    if (learns && modes_.is_training) return normalized(node, operands);
    if (modes_.loss_scale != 1 && rounds_gradient(sized_.graph, node)) return rounded_at_scale(operands[0], node);
    const auto* dropout = node.op.as<Dropout>();
    return dropout != nullptr && modes_.is_training && modes_.drops ? dropped(*dropout, operands[0])
                                                                    : builder_.add(node.op, operands);
  }

  ValueId rounded_at_scale(ValueId gradient, const Node& cast) const {
    const ValueId rounded = c_.emit(cast.op, {c_.scaled(c_.widened(gradient), modes_.loss_scale)});
    return c_.narrowed(c_.scaled(c_.widened(rounded), 1.0 / modes_.loss_scale), cast.type.dtype);
  }

  ValueId dropped(const Dropout& dropout, ValueId x) const {
    const ValueId draws =
        c_.cast(c_.emit(Random{}, {c_.join({key_, c_.integers({dropout.stream})}), c_.shape_of(x)}), c_.dtype(x));
    const ValueId is_kept = c_.at_most(draws, c_.scalar_like(x, dropout.kept));
    return c_.select(is_kept, c_.scaled(x, 1 / dropout.kept), c_.scalar_like(x, 0));
  }

  ValueId normalized(const Node& node, std::vector<ValueId> operands) {
    const BatchNorm norm = *node.op.as<BatchNorm>();
    const auto count = static_cast<double>(element_count(node.type.shape)) / static_cast<double>(node.type.shape[1]);
    if (!(count > 1))
      fail_at(sized_.graph, node.origin,
              Error(Fault::kInvalidInput, "it needs more than one value for each channel; use a larger batch"));
    const double share = modes_.momentum.value_or(norm.momentum * modes_.momentum_scale);
    const ValueId moments = c_.emit(Moments{}, {operands[0]});
    for (const int i : {0, 1}) {
      const ValueId running = std::exchange(operands[3 + i], c_.at(moments, 0, i));
      const ValueId change = c_.scaled(operands[3 + i], i == 0 ? share : share * count / (count - 1));
      statistics_.push_back(sized_.variable_behind(node.operands[3 + i]).value());
      next_statistics_.push_back(c_.add(c_.scaled(running, 1 - share), change));
    }
    return c_.emit(BatchNorm{norm.epsilon, norm.momentum, true}, operands);
  }

  const Sized& sized_;
  std::vector<bool> is_frozen_;
  Modes modes_;
  Builder builder_;
  Composer c_;
  ValueId key_ = kNoValue;
  std::vector<ValueId> copies_;
  std::vector<size_t> statistics_;
  std::vector<ValueId> next_statistics_;
};

/// Moves what depends on the variables alone to the front, so that a kernel finds its bias ready to be fused.
Graph with_weights_first(Graph graph, size_t first_variable) {
  std::vector<bool> is_late(graph.nodes.size());
  for (size_t i = 0; i < first_variable; ++i) is_late[graph.inputs[i].value] = true;
  is_late[graph.inputs.back().value] = true;
  for (const ValueId effect : graph.effects) is_late[effect] = true;
  for (size_t value = 0; value < is_late.size(); ++value) {
    if (std::ranges::any_of(graph.nodes[value].operands, [&](ValueId operand) { return is_late[operand]; }))
      is_late[value] = true;
  }
  std::vector<ValueId> moved(is_late.size());
  std::vector<Node> nodes;
  for (const bool wants_late : {false, true}) {
    for (size_t value = 0; value < is_late.size(); ++value) {
      if (is_late[value] != wants_late) continue;
      moved[value] = static_cast<ValueId>(nodes.size());
      for (ValueId& operand : nodes.emplace_back(std::move(graph.nodes[value])).operands) operand = moved[operand];
    }
  }
  graph.nodes = std::move(nodes);
  for (auto* ports : {&graph.inputs, &graph.outputs}) {
    for (Port& port : *ports) port.value = moved[port.value];
  }
  for (ValueId& effect : graph.effects) effect = moved[effect];
  return graph;
}

/// A product reads its right side turned for free, which spares a weight and its gradient a copy in each step.
ValueId absorb_transpose(Builder& builder, ValueId value) {
  const auto* product = builder[value].op.as<MatMul>();
  if (product == nullptr) return kNoValue;
  const Node& right = builder[builder[value].operands[1]];
  if (right.op.as<Transpose>() == nullptr || right.op.as<Transpose>()->order != Dims{1, 0}) return kNoValue;
  return builder.add(MatMul{!product->transpose_b}, {builder[value].operands[0], right.operands[0]});
}

/// Replaces the outputs that are a `GradientOf`.
Graph with_gradients(Graph graph) {
  const auto is_asked = [&](ValueId value) { return graph[value].op.as<GradientOf>() != nullptr; };
  std::erase_if(graph.effects, [&](ValueId probe) { return std::ranges::any_of(graph[probe].operands, is_asked); });
  std::vector<size_t> positions;
  std::vector<ValueId> weights;
  ValueId loss = kNoValue;
  for (size_t i = 0; i < graph.outputs.size(); ++i) {
    if (!is_asked(graph.outputs[i].value)) continue;
    const std::vector<ValueId>& operands = graph[graph.outputs[i].value].operands;
    require(!graph[operands[0]].op && (loss == kNoValue || loss == operands[1]),
            "gradients must be of weights, and of one loss");
    positions.push_back(i);
    weights.push_back(operands[0]);
    loss = operands[1];
  }
  if (weights.empty()) return graph;
  Builder builder(std::move(graph), Builder::Sizes::kFinal);
  const Composer c(builder);
  const Seed seed = {loss, c.filled(c.shape_of(loss), c.dtype(loss), 1)};
  const std::vector<ValueId> gradients = differentiate(builder, {&seed, 1}, weights);
  graph = std::move(builder).finish();
  for (size_t i = 0; i < positions.size(); ++i) graph.outputs[positions[i]].value = gradients[i];
  return prune(std::move(graph));
}

}  // namespace

bool rounds_gradient(const Graph& graph, const Node& node) {
  const auto* cast = node.op.as<Cast>();
  return cast != nullptr && is_half(cast->to) && !cast->is_implied && node.origin != kNoOrigin &&
         (*graph.origins)[node.origin].name.find("Gradients") != std::string::npos;
}

StepGraph make_step_graph(const Sized& sized, std::span<const Variable> variables, std::vector<bool> is_frozen,
                          const Modes& modes) {
  StepGraph step = ModeSetter(sized, std::move(is_frozen), modes).copy(variables);
  std::vector<Argument> arguments;
  for (const TensorType& type : types_of(step.graph, step.graph.inputs)) arguments.push_back({type});
  static constexpr Rule kForwardRules[] = {absorb_transpose};
  Graph graph = specialize_and_optimize(optimize(step.graph), arguments);
  graph = with_gradients(Rewriter(graph, kForwardRules, arguments).finish());
  // With its gradient made, a batch norm is a scale and a shift like any other.
  for (Node& node : graph.nodes) {
    if (const auto* norm = node.op.as<BatchNorm>()) node.op = BatchNorm{norm->epsilon};
  }
  static constexpr Rule kRules[] = {settle_modes};
  step.graph = with_weights_first(Rewriter(graph, kRules, arguments).finish(), sized.first_variable);
  return step;
}

}  // namespace sporeling::train
