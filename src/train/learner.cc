#include "train/learner.h"

#include <cmath>
#include <set>

#include "base/float_state.h"
#include "ir/elements.h"
#include "ir/ops/shapes.h"
#include "passes/pipeline.h"

namespace sporeling::train {
namespace {

constexpr size_t kPlansKept = 4;
constexpr float kLargestLossScale = 65536;

std::vector<Shape> shapes_of(Tensors tensors) {
  std::vector<Shape> shapes(tensors.size());
  std::ranges::transform(tensors, shapes.begin(), &Tensor::shape);
  return shapes;
}

void copy_elements(const Tensor& from, const Tensor& to) {
  std::copy_n(from.bytes(), byte_size(to.type()), to.bytes());
}

void require_finite_loss(Tensors outputs, int64_t step) {
  const auto loss =
      std::ranges::find_if(outputs, [](const Tensor& each) { return each.count() == 1 && is_float(each.dtype()); });
  if (loss == outputs.end() || std::isfinite(load<double>(*loss, 0))) return;
  fail(Fault::kInvalidInput, "the loss is ", std::isnan(load<double>(*loss, 0)) ? "NaN" : "infinite", " at step ", step,
       "; lower the learning rate, or look for NaN in the data");
}

}  // namespace

Learner::Learner(Graph graph, std::vector<Port> predictions, const LearnerOptions& options)
    : graph_(std::move(graph)),
      predictions_(std::move(predictions)),
      options_(options),
      executor_(options.session, nullptr),
      is_frozen_(graph_.variables.size(), true) {
  std::set<std::string> names;
  for (size_t i = 0; i < graph_.variables.size(); ++i) {
    Variable& variable = graph_.variables[i];
    if (variable.initial.is_shared()) variable.initial = variable.initial.clone();
    if (!variable.name.empty() && !names.insert(variable.name).second) variable.name += concat("#", i);
    // A recurrent layer's own state starts afresh for each batch.
    if (variable.next == variable.present || (variable.name.empty() && is_float(variable.initial.dtype()))) continue;
    assigned_.push_back(i);
    is_frozen_[i] = false;
  }
  take_updates();
  std::vector<int64_t> counts;
  for (const size_t variable : trained()) counts.push_back(graph_.variables[variable].initial.count());
  descender_ = Descender(counts);
  descents_.resize(counts.size());
  rounds_gradients_ =
      std::ranges::any_of(graph_.nodes, [&](const Node& node) { return rounds_gradient(graph_, node); });
}

void Learner::take_updates() {
  for (const ValueId effect : std::exchange(graph_.effects, {})) {
    Node& node = graph_.nodes[effect];
    if (node.op.as<Update>() == nullptr) continue;
    const Target& target = targets_.emplace_back(Target{*node.op.as<Update>(), node.operands});
    const TensorType type = tensor_at(target.operands[Update::kWeight]).type();
    for (size_t i = 0; i < Update::kCount; ++i) {
      const ValueId operand = target.operands[i];
      const std::optional<size_t> variable = variable_at(graph_, operand);
      if (variable) is_frozen_[*variable] = false;
      const bool is_state = i < Update::kRate && i != Update::kGradient && variable;
      if (is_state &&
          (graph_[operand].type.dtype != DType::kF32 || tensor_at(operand).count() != element_count(type.shape)))
        fail_at(graph_, node.origin,
                Error(Fault::kInvalidModel, "its weight and its moments must be floats of one size"));
      if (i >= Update::kRate && !graph_[operand].is_constant() &&
          !(variable && graph_.variables[*variable].next == operand))
        computed_[operand] = NAN;
    }
    node.op = Unsqueeze{};
    node.operands.resize(1);
  }
}

void Learner::set_options(const LearnerOptions& options) {
  options_ = options;
  plans_.clear();
  latest_gradients_ = {};
  progress_.sums.clear();
  progress_.pending = 0;
}

Tensor& Learner::tensor_at(ValueId variable) { return graph_.variables[variable_at(graph_, variable).value()].initial; }

float Learner::number(ValueId value) const {
  if (const auto found = computed_.find(value); found != computed_.end()) {
    if (std::isnan(found->second))
      fail(Fault::kInvalidArgument, "the graph computes the optimiser's settings, so a step must run first");
    return found->second;
  }
  const Tensor tensor = graph_[value].is_constant() ? graph_[value].value->tensor()
                                                    : graph_.variables[variable_at(graph_, value).value()].initial;
  require(tensor.count() == 1, "an optimiser's setting is ", tensor.type());
  return static_cast<float>(load<double>(tensor, 0));
}

const Learner::Planned& Learner::plan(std::span<const Shape> shapes, bool is_training, bool is_observed) {
  latest_gradients_ = {};
  const auto found = std::ranges::find_if(plans_, [&](const Planned& each) {
    return std::ranges::equal(each.shapes, shapes) && each.is_training == is_training &&
           each.is_observed == is_observed && each.loss_scale == options_.modes.loss_scale;
  });
  if (found != plans_.end()) {
    plans_.splice(plans_.begin(), plans_, found);
    return plans_.front();
  }
  std::vector<ValueId> wanted;
  for (const auto* ports : {&graph_.outputs, &predictions_}) {
    for (const Port& port : *ports) wanted.push_back(port.value);
  }
  if (is_training) {
    for (const Target& target : targets_) wanted.push_back(target.operands[Update::kGradient]);
    for (const auto& entry : computed_) wanted.push_back(entry.first);
    for (const size_t variable : assigned_) wanted.push_back(graph_.variables[variable].next);
  }
  Graph graph = with_variable_inputs(graph_, wanted);
  graph = is_observed ? insert_probes(graph) : prune(std::move(graph));
  Modes modes = options_.modes;
  modes.is_training = is_training;
  StepGraph step = make_step_graph(size_graph(graph, graph_.variables, shapes, options_.rebatches), graph_.variables,
                                   is_frozen_, modes);
  for (size_t i = 0; is_training && i < targets_.size(); ++i) {
    const TensorType& gradient =
        step.graph[step.graph.outputs[graph_.outputs.size() + predictions_.size() + i].value].type;
    const Variable& weight = graph_.variables[variable_at(graph_, targets_[i].operands[Update::kWeight]).value()];
    require(gradient.dtype == DType::kF32 && element_count(gradient.shape) == weight.initial.count(), "the weight '",
            weight.name, "' is ", weight.initial.type(), ", but its gradient is ", gradient);
  }
  plans_.push_front({{shapes.begin(), shapes.end()},
                     is_training,
                     is_observed,
                     modes.loss_scale,
                     step.statistics,
                     Step(std::move(step.graph), *options_.kernels)});
  if (plans_.size() > kPlansKept) plans_.pop_back();
  return plans_.front();
}

std::vector<TensorType> Learner::prepare(std::span<const Shape> shapes, bool is_training) {
  std::vector<TensorType> types = plan(shapes, is_training, false).step.result_types();
  types.resize(graph_.outputs.size() + predictions_.size());
  return types;
}

Tensors Learner::run(const Planned& planned, Tensors inputs, const RunContext& context) {
  std::vector<Tensor> ports(inputs.begin(), inputs.end());
  for (const Variable& variable : graph_.variables)
    ports.push_back(Tensor::borrow(variable.initial.type(), variable.initial.bytes()));
  std::array<int64_t, 2> key = {static_cast<int64_t>(options_.seed), progress_.runs};
  ports.push_back(Tensor::borrow({DType::kI64, {2}}, key.data()));
  return planned.step.run(executor_, ports, context);
}

Tensors Learner::evaluate(Tensors inputs) {
  const Planned& planned = plan(shapes_of(inputs), false, false);
  Team team(executor_.options().threads, executor_.options().cpus);
  return run(planned, inputs, {graph_, team});
}

Tensors Learner::train(Tensors inputs, const Interrupts& interrupts, const Observer* observer,
                       std::vector<StepTime>* times) {
  const Planned& planned = plan(shapes_of(inputs), true, observer != nullptr);
  Team team(executor_.options().threads, executor_.options().cpus);
  const Tensors all = run(planned, inputs, {graph_, team, interrupts, observer, times});
  const Tensors results = all.first(graph_.outputs.size() + predictions_.size());
  const Tensors gradients = all.subspan(results.size(), targets_.size());
  require_finite_loss(results.first(graph_.outputs.size()), progress_.runs + 1);

  const Tensors settings = all.subspan(results.size() + gradients.size(), computed_.size());
  for (const Tensor& setting : settings) require(setting.count() == 1, "an optimiser's setting is ", setting.type());
  // One variable's next value may be another's present one, so all are read before any is written.
  std::vector<std::pair<size_t, Tensor>> changes;
  const Tensor* next = settings.data() + settings.size();
  for (const auto* changed : {&std::as_const(assigned_), &planned.statistics}) {
    for (const size_t variable : *changed) changes.emplace_back(variable, (next++)->clone());
  }
  if (options_.accumulated != 1 && progress_.sums.empty()) {
    std::vector<Tensor> sums;
    for (const Tensor& gradient : gradients) sums.emplace_back(gradient.type());
    progress_.sums = std::move(sums);
  }

  // Nothing is allocated from here on.
  for (size_t i = 0; auto& [value, number] : computed_) number = static_cast<float>(load<double>(settings[i++], 0));
  for (const auto& [variable, value] : changes) copy_elements(value, graph_.variables[variable].initial);
  ++progress_.runs;
  latest_gradients_ = gradients;
  options_.accumulated == 1 ? update(team, gradients, 1) : accumulate(team, gradients);
  return results;
}

void Learner::accumulate(Team& team, Tensors gradients) {
  const ScopedFloatState float_state;
  for (size_t i = 0; progress_.pending == 0 && i < gradients.size(); ++i)
    copy_elements(gradients[i], progress_.sums[i]);
  if (progress_.pending++ > 0) descender_.add_to(team, *options_.kernels, progress_.sums, gradients);
  if (progress_.pending == options_.accumulated)
    update(team, progress_.sums, options_.averages ? 1.0F / static_cast<float>(progress_.pending) : 1);
}

void Learner::flush() {
  if (progress_.pending > 0)
    apply(progress_.sums, options_.averages ? 1.0F / static_cast<float>(progress_.pending) : 1);
}

void Learner::release() {
  latest_gradients_ = {};
  executor_.release();
}

void Learner::apply(Tensors gradients, float scale) {
  Team team(executor_.options().threads, executor_.options().cpus);
  update(team, gradients, scale);
}

void Learner::adapt_loss_scale(bool has_overflowed) {
  if (!rounds_gradients_ || (!has_overflowed && ++updates_at_scale_ < options_.scale_period)) return;
  float& scale = options_.modes.loss_scale;
  scale = has_overflowed ? std::max(scale / 2, 1.0F) : std::min(scale * 2, kLargestLossScale);
  updates_at_scale_ = 0;
}

void Learner::update(Team& team, Tensors gradients, float scale) {
  const ScopedFloatState float_state;
  if (options_.largest_norm > 0 || options_.scale_period || rounds_gradients_) {
    const double norm = scale * descender_.norm_of(team, *options_.kernels, gradients);
    if (options_.scale_period) adapt_loss_scale(!std::isfinite(norm));
    if (!std::isfinite(norm)) {
      progress_.pending = 0;
      if (options_.scale_period) return;
      fail(Fault::kInvalidInput, "the gradients are not finite at step ", progress_.runs,
           rounds_gradients_ ? "; lower the loss scale, or make it dynamic" : "; lower the learning rate");
    }
    if (options_.largest_norm > 0) scale *= static_cast<float>(std::min(options_.largest_norm / (norm + 1e-6), 1.0));
  }
  for (size_t target = 0; target < targets_.size(); ++target) {
    const auto& [rule, operands] = targets_[target];
    const auto floats = [&, &operands = operands](Update::Operand which) {
      return variable_at(graph_, operands[which]) ? tensor_at(operands[which]).elements<float>().data() : nullptr;
    };
    Numbers numbers{};
    for (size_t i = Update::kRate; i < Update::kCount; ++i)
      numbers[i] = i == Update::kRate && rate_ ? *rate_ : number(operands[i]);
    descents_[target] = {floats(Update::kWeight), gradients[target].elements<float>().data(), floats(Update::kFirst),
                         floats(Update::kSecond), scale};
    set_coefficients(descents_[target], rule, numbers, progress_.updates + 1);
  }
  descender_.descend(team, *options_.kernels, descents_);
  progress_.pending = 0;
  ++progress_.updates;
}

std::vector<size_t> Learner::trained() const {
  std::vector<size_t> positions;
  positions.reserve(targets_.size());
  for (const Target& target : targets_)
    positions.push_back(variable_at(graph_, target.operands[Update::kWeight]).value());
  return positions;
}

std::vector<size_t> Learner::settings() const {
  std::set<size_t> positions;
  for (const Target& target : targets_) {
    for (const ValueId operand : std::span(target.operands).subspan(Update::kRate + 1)) {
      if (const auto variable = variable_at(graph_, operand)) positions.insert(*variable);
      for (const size_t variable : assigned_) {
        if (graph_.variables[variable].next == operand) positions.insert(variable);
      }
    }
  }
  return {positions.begin(), positions.end()};
}

std::vector<Tensor> Learner::gradients() const {
  const Tensors known = progress_.pending > 0       ? progress_.sums
                        : options_.accumulated == 0 ? Tensors()
                                                    : latest_gradients_;
  std::vector<Tensor> gradients;
  for (const size_t variable : trained()) {
    const TensorType& type = graph_.variables[variable].initial.type();
    gradients.push_back(known.empty() ? Tensor::zeros(type) : known[gradients.size()].reshaped(type.shape));
  }
  return gradients;
}

void Learner::set_variable(size_t position, const Tensor& value) {
  const Variable& variable = graph_.variables[position];
  copy_elements(value, variable.initial);
  if (computed_.contains(variable.next)) computed_[variable.next] = static_cast<float>(load<double>(value, 0));
  if (!is_frozen_[position]) return;
  latest_gradients_ = {};
  plans_.clear();
}

float Learner::learning_rate() const {
  return targets_.empty() ? 0 : rate_ ? *rate_ : number(targets_[0].operands[Update::kRate]);
}

void Learner::set_learning_rate(float rate) {
  if (!(rate >= 0 && std::isfinite(rate))) fail(Fault::kInvalidArgument, "the learning rate cannot be ", rate);
  for (const Target& target : targets_) {
    const ValueId operand = target.operands[Update::kRate];
    const bool is_own = variable_at(graph_, operand) && !computed_.contains(operand) && tensor_at(operand).count() == 1;
    is_own ? store(tensor_at(operand), 0, double{rate}) : void(rate_ = rate);
  }
  if (rate_) rate_ = rate;
}

}  // namespace sporeling::train
