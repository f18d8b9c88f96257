#include "api/train/training.h"

#include <cmath>
#include <utility>

#include "api/failure.h"
#include "api/tensor_impl.h"
#include "train/training_file.h"

namespace sporeling::api {
namespace {

train::Learner learner_of(Graph graph, const mindspore::TrainCfg& config, const Settings& settings) {
  using namespace mindspore;
  const OptimizationLevel level = config.optimization_level_;
  if (level != kO0 && level != kO2 && level != kO3 && level != kAuto)
    refuse(kLiteParamInvalid, "there is no optimisation level ", uint32_t{level});
  const MixPrecisionCfg& mixed = config.mix_precision_cfg_;
  if (!(mixed.loss_scale_ > 0 && std::isfinite(mixed.loss_scale_)))
    refuse(kLiteParamInvalid, "the loss scale must be a positive number");
  std::vector<Port> predictions = train::find_predictions(graph, config.loss_name_);
  return {
      std::move(graph),
      std::move(predictions),
      {.session = settings.session_options(),
       .kernels = level == kO0 || mixed.is_raw_mix_precision_ ? &settings.kernel_table() : &kernels::best_reduced(),
       .modes = {.loss_scale = mixed.loss_scale_},
       .scale_period = mixed.dynamic_loss_scale_ ? std::optional<int64_t>(mixed.num_of_not_nan_iter_th_) : std::nullopt,
       .accumulated = config.accumulate_gradients_ ? 0 : 1}};
}

void deliver(const Tensor& result, const mindspore::MSTensor& output) {
  TensorImpl& tensor = *output.impl();
  if (!tensor.has_type(result.type())) return tensor.assign(result);
  std::copy_n(result.bytes(), byte_size(result.type()), tensor.mutable_bytes());
}

}  // namespace

Training::Training(Graph graph, const mindspore::TrainCfg& config, const Settings& settings)
    : learner(learner_of(std::move(graph), config, settings)) {
  const sporeling::Graph& own = learner.graph();
  for (const Port& output : own.outputs)
    outputs.emplace_back(TensorImpl::of_model(output.name, own[output.value].type, own.has_channels_last));
  const Graph network = prune(expose_variables(inference_graph()));
  const std::vector<int> uses = count_uses(network);
  for (const Port& input : network.inputs) is_label.push_back(uses[input.value] == 0);
}

Graph Training::inference_graph() const {
  return train::for_inference(learner.graph(), learner.graph().variables, learner.predictions());
}

void Training::prepare(std::span<const TensorType> inputs) {
  std::vector<Shape> shapes(inputs.size());
  std::ranges::transform(inputs, shapes.begin(), &TensorType::shape);
  const std::vector<TensorType> types = learner.prepare(shapes);
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i].impl()->has_type(types[i])) continue;
    outputs[i].impl()->data.drop();
    outputs[i].impl()->set_type(types[i]);
  }
}

void Training::step(Tensors inputs, const std::vector<mindspore::MSTensor>& predictions, const Interrupts& interrupts,
                    const Observer* observer) {
  // Memory for the results is taken first, so that a step that fails has learnt nothing.
  for (const auto* tensors : {&std::as_const(outputs), &predictions}) {
    for (const mindspore::MSTensor& tensor : *tensors) {
      if (tensor.impl()->size()) tensor.impl()->mutable_bytes();
    }
  }
  has_changed = true;
  const Tensors results = learner.train(inputs, interrupts, observer);
  for (size_t i = 0; i < results.size(); ++i)
    deliver(results[i], i < outputs.size() ? outputs[i] : predictions[i - outputs.size()]);
}

void Training::set_virtual_batch(int multiplier, float rate, float momentum) {
  train::LearnerOptions options = learner.options();
  if (options.accumulated == 0)
    refuse(mindspore::kLiteError, "a model that accumulates its gradients cannot have a virtual batch");
  if (std::isnan(rate) || !(momentum <= 1))
    refuse(mindspore::kLiteParamInvalid, "the rate must be a number, and the momentum at most 1");
  const float usual = rate_before_virtual_batch ? *rate_before_virtual_batch : learner.learning_rate();
  const bool is_virtual = multiplier > 1;
  options.accumulated = std::max(multiplier, 1);
  options.modes.momentum_scale = 1.0F / static_cast<float>(options.accumulated);
  options.modes.momentum = is_virtual && momentum >= 0 ? std::optional(momentum) : std::nullopt;
  learner.set_learning_rate(is_virtual && rate >= 0 ? rate : usual * options.modes.momentum_scale);
  learner.set_options(options);
  rate_before_virtual_batch = is_virtual ? std::optional(usual) : std::nullopt;
}

}  // namespace sporeling::api
