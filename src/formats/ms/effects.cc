#include "formats/ms/effects.h"

#include "formats/ms/evaluate.h"
#include "formats/ms/operator_table.h"
#include "formats/nesting.h"
#include "ir/composer.h"
#include "ir/ops/training.h"

namespace sporeling::ms {
namespace {

struct Optimizer {
  std::string_view name;
  Update::Rule rule;
  std::array<int, Update::kCount> inputs;  ///< For each of an Update's operands, or -1.
};

constexpr Optimizer kOptimizers[] = {
    {"Adam", Update::Rule::kAdamWithPowers, {0, 9, 1, 2, 5, 6, 7, 8, -1, 3, 4}},
    {"AdamWeightDecay", Update::Rule::kUncorrectedAdamW, {0, 8, 1, 2, 3, 4, 5, 6, 7, -1, -1}},
    {"ApplyMomentum", Update::Rule::kSgd, {0, 3, 1, -1, 2, 4, -1, -1, -1, -1, -1}},
    {"SGD", Update::Rule::kSgd, {0, 1, 3, -1, 2, 4, -1, -1, -1, -1, -1}},
};

constexpr Operator kOperators[] = {
    {"Adam", nullptr, "use_locking:- use_nesterov:b", Trait::kEffect},
    {"AdamWeightDecay", nullptr, "use_locking:-", Trait::kEffect},
    {"ApplyMomentum", nullptr, "use_nesterov:b use_locking:- gradient_scale:-", Trait::kEffect},
    {"Assign", nullptr, "", Trait::kEffect},
    {"AssignAdd", nullptr, "", Trait::kEffect},
    {"SGD", nullptr, "nesterov:b dampening:f weight_decay:f", Trait::kEffect},
};

class Effect {
 public:
  Effect(const FileNode& node, Frame& frame) : node_(node), frame_(frame), c_(frame.builder()) {}

  ValueId input(size_t index) const {
    require(index < node_.inputs.size(), "it has too few inputs");
    return as_value(c_.builder(), frame_.find(node_.inputs[index]));
  }

  ValueId variable(size_t index) const {
    input(index);
    const ValueId found = frame_.variable_of(node_.inputs[index]);
    require_support(found != kNoValue, "its input number ", index + 1, " is computed, and cannot be changed in place");
    return found;
  }

  ValueId assign(size_t index, ValueId value, bool adds) const {
    const ValueId target = variable(index);
    const auto fit = [adds, type = c_.builder().type(target)](Builder& later, std::span<const ValueId> operands) {
      const Composer c(later);
      ValueId next = c.cast(operands[1], type.dtype);
      if (adds) next = c.add(c.cast(operands[0], type.dtype), next);
      return std::vector{later.type(next) == type ? next : c.reshape(next, c.integers(type.shape))};
    };
    const ValueId next = compose_or_defer(c_.builder(), {input(index), value}, 1, fit)[0];
    c_.builder().assign(target, next);
    frame_.define(node_.inputs[index], Object::of(next, node_.inputs[index]));
    return next;
  }

  ValueId update(const Optimizer& optimizer) const {
    const auto number = [&](double value) { return c_.builder().scalar(DType::kF32, value); };
    std::vector<ValueId> operands;
    for (const int index : optimizer.inputs) {
      const bool is_state = operands.size() < Update::kRate && operands.size() != Update::kGradient;
      operands.push_back(index < 0 ? number(0) : is_state ? variable(index) : input(index));
    }
    if (optimizer.name == "SGD") {
      // Its last input, which may have the weight's shape, says whether this is the first step, which is not damped.
      const ValueId is_first = c_.less(number(0), c_.cast(c_.at(c_.flat(input(5)), 0, 0), DType::kF32));
      operands[Update::kBeta2] = c_.select(is_first, number(0), number(node_.options.real("dampening")));
      operands[Update::kDecay] = number(node_.options.real("weight_decay"));
      assign(5, c_.scaled(input(5), 0), false);
    }
    const auto widen = [](Builder& later, std::span<const ValueId> gradient) {
      return std::vector{Composer(later).cast(gradient[0], DType::kF32)};
    };
    operands[Update::kGradient] = compose_or_defer(c_.builder(), {operands[Update::kGradient]}, 1, widen)[0];
    const ValueId effect = c_.builder().add(
        Update{optimizer.rule, node_.options.flag("use_nesterov") || node_.options.flag("nesterov")}, operands);
    c_.builder().effect(effect);
    return effect;
  }

 private:
  const FileNode& node_;
  Frame& frame_;
  Composer c_;
};

bool is_named(const FileNode& node, std::string_view name) { return node.op != nullptr && node.op->name == name; }

/// Upstream's two halves of an LSTM's gradient talk through a buffer. They become the one node that does both.
void join_lstm_gradients(std::vector<FileNode>& nodes) {
  for (FileNode& data : nodes) {
    if (is_named(data, "LSTMGrad")) data.inputs.resize(std::min<size_t>(data.inputs.size(), 10));
    if (!is_named(data, "LSTMGradData") || data.inputs.size() < 7 || data.outputs.size() < 3) continue;
    const auto weights = std::ranges::find_if(nodes, [&](const FileNode& node) {
      return is_named(node, "LSTMGradWeight") && node.inputs.size() > 2 && node.inputs[2] == data.inputs[0] &&
             node.outputs.size() == 1;
    });
    if (weights == nodes.end()) continue;
    const std::vector<TensorId> in = data.inputs;
    data.op = find_operator("LSTMGrad");
    data.inputs = {weights->inputs[0], in[5], in[6], in[4], in[0], in[5], in[6], in[1], in[2], in[3]};
    data.outputs = {data.outputs[0], data.outputs[1], data.outputs[2], weights->outputs[0]};
    weights->op = find_operator("Depend");
    weights->inputs = weights->outputs;
  }
}

}  // namespace

std::span<const Operator> effect_operators() { return kOperators; }

bool is_effect(const FileNode& node) { return node.op != nullptr && node.op->trait == Trait::kEffect; }

void prepare_for_training(Model& model) {
  std::vector<FileNode>& nodes = model.functions[0].nodes;
  join_lstm_gradients(nodes);
  model.is_for_training = std::ranges::any_of(nodes, is_effect);
  for (FileNode& node : nodes) {
    node.dialect.is_for_training = model.is_for_training;
    if (!is_effect(node) || node.inputs.empty()) continue;
    if (node.inputs[0] != kNoTensor) model.tensors[node.inputs[0]].is_assigned = true;
    for (const TensorId result : node.outputs) {
      if (model.outputs.size() == 1 || model.outputs != model.functions[0].outputs) continue;
      std::erase(model.outputs, result);
      std::erase(model.functions[0].outputs, result);
    }
  }
}

void perform_effect(const Model& model, const FileNode& node, Frame& frame, Origin* shown) {
  require_support(frame.is_outermost() && model.is_for_training, "it changes a tensor inside a subgraph");
  const Effect effect(node, frame);
  for (size_t i = 0; shown != nullptr && i < node.inputs.size(); ++i) {
    if (frame.find(node.inputs[i]).kind == Object::Kind::kValue)
      shown->inputs.push_back({model.tensors[node.inputs[i]].info.name, effect.input(i)});
  }
  const auto* optimizer = std::ranges::find(kOptimizers, node.op->name, &Optimizer::name);
  const ValueId result = optimizer != std::end(kOptimizers)
                             ? effect.update(*optimizer)
                             : effect.assign(0, effect.input(1), node.op->name == "AssignAdd");
  for (const TensorId output : node.outputs) frame.define(output, Object::of(result, output));
  if (shown != nullptr && !node.outputs.empty())
    shown->outputs.push_back({model.tensors[node.outputs[0]].info.name, result});
}

}  // namespace sporeling::ms
