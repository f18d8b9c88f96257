#include "train/survey.h"

#include <cmath>

#include "base/system.h"
#include "base/thread_pool.h"
#include "ir/elements.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/movement.h"
#include "ir/ops/numerics.h"
#include "ir/ops/products.h"
#include "ir/ops/shapes.h"
#include "ir/ops/spatial.h"
#include "ir/ops/training.h"
#include "passes/pipeline.h"
#include "train/objective.h"
#include "train/step.h"

namespace sporeling::train {
namespace {

bool matches(const std::string& pattern, const std::string& name) {
  return pattern == name || os::matches_pattern(pattern, name);
}

/// The variable that a weight is a view of, and where the weight's `axis` lies in that.
std::optional<std::pair<size_t, int>> find_axis(const Sized& sized, ValueId weight, int axis) {
  for (const Node* node = &sized.graph[weight]; node->op; node = &sized.graph[weight = node->operands[0]]) {
    const auto* transpose = node->op.as<Transpose>();
    if (transpose == nullptr && node->op.as<Cast>() == nullptr) return std::nullopt;
    if (transpose != nullptr) axis = static_cast<int>(transpose->order[axis]);
  }
  const std::optional<size_t> variable = sized.variable_behind(weight);
  return variable ? std::optional(std::pair(*variable, axis)) : std::nullopt;
}

/// Exporters spell the final flattening with the number of classes.
void change_reshapes(Graph& model, ValueId first, int64_t from, int64_t to) {
  std::vector<bool> follows(model.nodes.size());
  follows[first] = true;
  for (size_t value = first; value < follows.size(); ++value) {
    Node& node = model.nodes[value];
    if (std::ranges::any_of(node.operands, [&](ValueId operand) { return follows[operand]; })) follows[value] = true;
    if (!follows[value] || node.op.as<Reshape>() == nullptr || !model[node.operands[1]].is_constant()) continue;
    std::shared_ptr<Constant>& extents = model.nodes[node.operands[1]].value;
    const Tensor changed = extents->tensor().clone();
    std::ranges::replace(changed.elements<int64_t>(), from, to);
    extents = std::make_shared<Constant>(changed);
  }
}

std::vector<double> first_output(const Graph& model, std::vector<Tensor> inputs) {
  std::vector<Shape> shapes(inputs.size());
  std::ranges::transform(inputs, shapes.begin(), &Tensor::shape);
  for (const Variable& variable : model.variables) inputs.push_back(variable.initial);
  Executor executor({}, nullptr);
  Team team(1);
  const Step step(optimize(size_model(model, shapes).graph), kernels::best());
  return load_all<double>(step.run(executor, inputs, {model, team})[0]);
}

}  // namespace

Sized size_model(const Graph& model, std::span<const Shape> shapes) {
  return size_graph(prune(with_variable_inputs(model, {&model.outputs[0].value, 1})), model.variables, shapes, true);
}

std::vector<size_t> choose_weights(const Graph& model, const Sized& sized, std::span<const std::string> wanted,
                                   std::span<const std::string> frozen) {
  std::vector<int> uses = count_uses(sized.graph);
  for (const Node& node : sized.graph.nodes) {
    for (size_t i = 3; node.op.as<BatchNorm>() != nullptr && i < 5; ++i) {
      if (const auto statistic = sized.variable_behind(node.operands[i])) uses[sized.first_variable + *statistic] = 0;
    }
  }
  std::vector<size_t> chosen;
  for (size_t i = 0; i < model.variables.size(); ++i) {
    if (uses[sized.first_variable + i] > 0 && !model.variables[i].name.empty()) chosen.push_back(i);
  }
  require_support(!chosen.empty(), "the model has no float weights to train");
  for (const auto patterns : {wanted, frozen}) {
    for (const std::string& pattern : patterns) {
      if (std::ranges::any_of(chosen, [&](size_t i) { return matches(pattern, model.variables[i].name); })) continue;
      fail(Fault::kInvalidArgument, "no weight's name matches '", pattern, "'; the last one's is '",
           model.variables[chosen.back()].name, "'");
    }
  }
  std::erase_if(chosen, [&](size_t i) {
    const auto is_its = [&](const std::string& pattern) { return matches(pattern, model.variables[i].name); };
    return std::ranges::any_of(frozen, is_its) || (!wanted.empty() && std::ranges::none_of(wanted, is_its));
  });
  return chosen;
}

std::vector<size_t> replace_head(Graph& model, const Sized& sized, int64_t classes, uint64_t seed) {
  const Graph& graph = sized.graph;
  ValueId layer = graph.outputs[0].value;
  const Shape& scores = graph[layer].type.shape;
  const int64_t old = scores[class_axis(model, scores.rank())];
  std::vector<std::pair<size_t, int>> axes;
  while (graph[layer].op && graph[layer].op.as<MatMul>() == nullptr && graph[layer].op.as<Conv>() == nullptr) {
    for (const ValueId operand : graph[layer].operands) {
      const std::optional<size_t> variable = sized.variable_behind(operand);
      const Shape shape = variable ? model.variables[*variable].initial.shape() : Shape();
      if (shape.contains(old)) axes.emplace_back(variable.value(), std::ranges::find(shape, old) - shape.begin());
    }
    const std::vector<ValueId>& operands = graph[layer].operands;
    layer = operands[operands.size() > 1 && sized.variable_behind(operands[0]) ? 1 : 0];
  }
  const Node& node = graph[layer];
  const auto* product = node.op.as<MatMul>();
  const Shape shape = node.op ? graph[node.operands[1]].type.shape : Shape();
  const int axis = product == nullptr ? 0 : shape.rank() - (product->transpose_b ? 2 : 1);
  const auto weights = node.op && shape[axis] == old ? find_axis(sized, node.operands[1], axis) : std::nullopt;
  if (!weights)
    fail(Fault::kUnsupported, "the model does not end in a layer with weights for each of its ", old, " classes");
  axes.push_back(*weights);
  std::vector<size_t> replaced;
  for (const auto& [position, along] : axes) {
    Variable& variable = model.variables[replaced.emplace_back(position)];
    Shape wider = variable.initial.shape();
    wider[along] = classes;
    variable.initial = drawn_weights(wider, element_count(shape) / old, seed + position);
    model.nodes[variable.present].type.shape = wider;
  }
  change_reshapes(model, model.variables[weights->first].present, old, classes);
  return replaced;
}

void require_separate_rows(const Graph& model, std::span<const Shape> shapes) {
  const int64_t fixed = fixed_batch(model).value();
  std::array<std::vector<Tensor>, 3> inputs;  // Two batches, and both together.
  for (size_t i = 0; i < shapes.size(); ++i) {
    TensorType type = {model[model.inputs[i].value].type.dtype, shapes[i]};
    type.shape[0] = 2 * fixed;
    const Tensor drawn = drawn_weights(type.shape, 1, i);
    const Tensor& both = inputs[2].emplace_back(type);
    for (int64_t k = 0; k < both.count(); ++k) store(both, k, load<double>(drawn, k) + (is_float(type.dtype) ? 0 : 1));
    type.shape[0] = fixed;
    for (const size_t half : {0, 1})
      inputs[half].push_back(Tensor::copy_of(type, both.bytes() + half * byte_size(type)));
  }
  std::vector<double> apart = first_output(model, inputs[0]);
  std::ranges::copy(first_output(model, inputs[1]), std::back_inserter(apart));
  std::string reason = "its rows would affect each other";
  try {
    const std::vector<double> together = first_output(model, inputs[2]);
    double largest = 0;
    for (const double value : apart) largest = std::max(largest, std::abs(value));
    if (std::ranges::equal(apart, together, [&](double a, double b) { return !(std::abs(a - b) > 1e-3 * largest); }))
      return;
  } catch (const Error& error) {
    reason = error.what();
  }
  fail(Fault::kUnsupported, "the file fixes a batch of ", fixed, ", and cannot take another: ", reason,
       ". Export it with a dynamic batch, or train in batches of ", fixed, " and accumulate the gradients");
}

Tensor drawn_weights(const Shape& shape, int64_t fan_in, uint64_t seed) {
  const Tensor draws({DType::kF64, shape});
  const std::array operands = {Tensor::copy_of({DType::kI64, {1}}, &seed),
                               Tensor::copy_of({DType::kI64, {shape.rank()}}, shape.begin())};
  Op(Random{}).evaluate(operands, draws);
  Tensor weights({DType::kF32, shape});
  for (int64_t i = 0; i < draws.count(); ++i)
    store(weights, i, (2 * load<double>(draws, i) - 1) / std::sqrt(static_cast<double>(fan_in)));
  return weights;
}

}  // namespace sporeling::train
