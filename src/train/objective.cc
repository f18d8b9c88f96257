#include "train/objective.h"

#include "formats/nesting.h"
#include "ir/composer.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/reductions.h"

namespace sporeling::train {
namespace {

/// A model that ends in the function that the loss begins with has its logits just before that.
ValueId logits_of(const Graph& graph, Loss loss, int axis) {
  const ValueId output = graph.outputs[0].value;
  const auto* softmax = graph[output].op.as<Softmax>();
  const auto* unary = graph[output].op.as<Unary>();
  const bool is_applied = loss == Loss::kCrossEntropy ? softmax != nullptr && softmax->axis == axis
                                                      : loss == Loss::kBinaryCrossEntropy && unary != nullptr &&
                                                            unary->function.kind == UnaryKind::kSigmoid;
  return is_applied ? graph[output].operands[0] : output;
}

ValueId mean_loss(const Composer& c, Loss loss, int axis, ValueId scores, ValueId targets) {
  ValueId losses = kNoValue;
  if (loss == Loss::kCrossEntropy) {
    losses =
        c.unary(UnaryKind::kNeg, c.reduce(ReduceKind::kSum, c.mul(c.softmax(scores, axis, true), targets), {axis}));
  } else if (loss == Loss::kBinaryCrossEntropy) {
    losses = c.sub(c.unary(UnaryKind::kSoftplus, scores), c.mul(scores, targets));
  } else {
    const ValueId error = c.sub(scores, targets);
    losses = c.mul(error, error);
  }
  return c.as_scalar(c.reduce(ReduceKind::kMean, losses, Dims::iota(c.rank(losses))));
}

}  // namespace

int class_axis(const Graph& graph, int rank) { return rank == 4 && !graph.has_channels_last ? 1 : rank - 1; }

std::pair<Graph, ValueId> with_objective(Graph model, const Objective& objective, int rank,
                                         std::span<const size_t> trained) {
  const int axis = class_axis(model, rank);
  const ValueId scores = logits_of(model, objective.loss, axis);
  model.outputs.clear();
  Builder builder(std::move(model), Builder::Sizes::kDeclared);
  builder.keep_weights();
  std::vector operands = {scores, builder.input("targets", {DType::kF32, Shape::filled(rank, kDynamic)})};
  for (const size_t variable : trained) operands.push_back(builder.graph().variables[variable].present);
  const auto recipe = [axis, kind = objective.loss](Builder& later, std::span<const ValueId> in) {
    const Composer c(later);
    std::vector results = {mean_loss(c, kind, axis, c.cast(in[0], DType::kF32), in[1])};
    for (const ValueId weight : in.subspan(2)) results.push_back(c.emit(GradientOf{}, {weight, results[0]}));
    return results;
  };
  const std::vector<ValueId> results = compose_or_defer(builder, operands, 1 + trained.size(), recipe);
  builder.output("loss", results[0]);

  const auto state = [&](const std::string& name, const Tensor& value) {
    return builder.weight(name, std::make_shared<Constant>(value));
  };
  const ValueId none = builder.scalar(DType::kF32, 0);
  std::vector<ValueId> update(Update::kCount, none);
  update[Update::kRate] = state("learning rate", Tensor::copy_of({}, &objective.rate));
  update[Update::kBeta1] = builder.scalar(DType::kF32, objective.beta1);
  update[Update::kBeta2] = builder.scalar(DType::kF32, objective.beta2);
  update[Update::kEpsilon] = builder.scalar(DType::kF32, objective.epsilon);
  update[Update::kDecay] = builder.scalar(DType::kF32, objective.decay);
  const bool is_sgd = objective.rule == Update::Rule::kSgd;
  for (size_t i = 0; i < trained.size(); ++i) {
    const std::string name = builder.graph().variables[trained[i]].name;
    const TensorType type = builder.type(operands[2 + i]);
    update[Update::kWeight] = operands[2 + i];
    update[Update::kGradient] = results[1 + i];
    if (!is_sgd || objective.beta1 != 0) update[Update::kFirst] = state("first moment of " + name, Tensor::zeros(type));
    if (!is_sgd) update[Update::kSecond] = state("second moment of " + name, Tensor::zeros(type));
    builder.effect(builder.add(Update{objective.rule}, update));
  }
  return {std::move(builder).finish(), scores};
}

}  // namespace sporeling::train
