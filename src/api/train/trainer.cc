#include <cmath>
#include <numbers>

#include "api/failure.h"
#include "api/settings.h"
#include "api/sources.h"
#include "api/tensor_impl.h"
#include "api/train/targets.h"
#include "api/train/weights.h"
#include "base/replace_file.h"
#include "formats/write_model.h"
#include "ir/elements.h"
#include "ir/ops/control.h"
#include "ir/ops/training.h"
#include "train/checkpoint.h"
#include "train/objective.h"
#include "train/survey.h"
#include "train/training_file.h"

namespace sporeling {
namespace {

using api::refuse;
using api::status_of;
using api::value_of;
using mindspore::kLiteParamInvalid;
using mindspore::MSTensor;
using mindspore::Status;
using Schedule = TrainOptions::Schedule;

void check(const TrainOptions& options) {
  const auto within = [](double value, double low, double high, const char* name) {
    if (!(value >= low && value < high)) refuse(kLiteParamInvalid, name, " cannot be ", value);
  };
  for (const int choice :
       {static_cast<int>(options.loss), static_cast<int>(options.optimizer), static_cast<int>(options.schedule)})
    within(choice, 0, 3, "the number of a loss, an optimiser or a schedule");
  within(options.learning_rate, 0, INFINITY, "the learning rate");
  within(options.momentum, 0, 1, "the momentum");
  for (const float beta : {options.beta1, options.beta2}) within(beta, 0, 1, "a beta");
  within(options.epsilon, std::numeric_limits<float>::min(), INFINITY, "epsilon");
  within(options.weight_decay, 0, INFINITY, "the weight decay");
  within(options.clip_norm, 0, INFINITY, "the norm to clip to");
  within(static_cast<double>(options.accumulation), 1, INFINITY, "the number of steps to accumulate");
  within(static_cast<double>(options.period), options.schedule == Schedule::kConstant ? 0 : 1, INFINITY,
         "the schedule's period");
  within(options.gamma, 0, INFINITY, "gamma");
  within(static_cast<double>(options.classes), 0, (1 << 20) + 1, "the number of classes");
}

SessionOptions session_options(int threads) {
  mindspore::Context context;
  context.SetThreadNum(threads);
  context.MutableDeviceInfo().push_back(std::make_shared<mindspore::CPUDeviceInfo>());
  return {api::Settings(context).session_options().threads};
}

}  // namespace

class __attribute__((visibility("hidden"))) Trainer::Impl {
 public:
  static Impl& loaded(const std::unique_ptr<Impl>& impl) {
    if (!impl) refuse(mindspore::kLiteNullptr, "no model has been loaded");
    return *impl;
  }

  explicit Impl(Graph read) : model(std::move(read)) {
    require_support(!has_updates(model),
                    "the file is a training graph, which `Model::Train` runs; fine-tuning takes a model for inference");
    require_support(!model.inputs.empty(), "the model has no inputs");
    for (const Port& input : model.inputs)
      require_support(model[input.value].type.dtype != DType::kString, "input '", input.name,
                      "' takes strings, and training takes numbers");
  }

  train::Learner& learner() {
    if (!learner_) refuse(mindspore::kLiteNullptr, "the trainer has not been built");
    return *learner_;
  }

  void build(const TrainOptions& options, const std::vector<Shape>& shapes) {
    if (learner_) refuse(mindspore::kLiteModelRebuild, "the trainer is already built");
    check(options);
    options_ = options;
    require_fit(shapes);
    train::Sized sized = train::size_model(model, shapes);
    const TensorType scores = sized.graph[sized.graph.outputs[0].value].type;
    require_support(is_float(scores.dtype) && !scores.shape.empty(), "the first output must be scores, but is ",
                    scores);
    axis_ = train::class_axis(model, scores.shape.rank());
    std::vector<size_t> trained = train::choose_weights(model, sized, options.trained, options.frozen);
    if (options.classes != 0 && options.classes != scores.shape[axis_]) {
      for (const size_t added : train::replace_head(model, sized, options.classes, options.seed)) {
        if (std::ranges::count(trained, added) == 0) trained.push_back(added);
      }
    }
    if (trained.empty()) refuse(kLiteParamInvalid, "every weight is frozen");
    sized = {};
    const bool is_sgd = options.optimizer == TrainOptions::Optimizer::kSgd;
    const train::Objective objective = {static_cast<train::Loss>(options.loss),
                                        static_cast<Update::Rule>(options.optimizer),
                                        options.learning_rate,
                                        is_sgd ? options.momentum : options.beta1,
                                        is_sgd ? 0 : options.beta2,
                                        options.epsilon,
                                        options.weight_decay};
    auto [graph, logits] = train::with_objective(model, objective, scores.shape.rank(), trained);
    // The learner then has the weights alone, and need not copy them.
    for (Variable& variable : model.variables) variable.initial = variable.name.empty() ? variable.initial : Tensor();
    learner_.emplace(std::move(graph), std::vector<Port>{{"", logits}},
                     train::LearnerOptions{.session = session_options(options.threads),
                                           .modes = {.drops = options.dropout},
                                           .rebatches = true,
                                           .seed = options.seed,
                                           .largest_norm = options.clip_norm,
                                           .accumulated = options.accumulation,
                                           .averages = true});
    std::vector<Shape> all = shapes;
    all.push_back(scores_for(shapes));
    learner_->prepare(all);
  }

  Score run(const std::vector<MSTensor>& inputs, const MSTensor& labels, bool learns,
            std::vector<StepTime>* times = nullptr) {
    std::vector<Tensor> tensors;
    std::vector<Shape> shapes;
    shapes.reserve(inputs.size());
    for (const MSTensor& input : inputs) shapes.push_back(tensors.emplace_back(api::elements_of(input)).shape());
    const Shape& scores = scores_for(shapes);
    for (size_t i = 0; i < tensors.size(); ++i) {
      const DType wanted = model[model.inputs[i].value].type.dtype;
      if (tensors[i].dtype() != wanted)
        refuse(mindspore::kLiteInputTensorError, "input '", model.inputs[i].name, "' must be ", wanted, ", but got ",
               tensors[i].type());
    }
    tensors.push_back(api::targets_of(api::elements_of(labels), scores, axis_, options_.loss));
    const Tensors results = learns ? scheduled().train(tensors, {}, nullptr, times) : learner().evaluate(tensors);
    Score score = api::count_right(results[1], tensors.back(), axis_, options_.loss);
    score.loss = load<double>(results[0], 0);
    return score;
  }

  float rate() {
    const int64_t updates = learner().progress().updates;
    const auto period = static_cast<double>(options_.period);
    double factor = 1;
    if (options_.schedule == Schedule::kStep)
      factor = std::pow(options_.gamma, std::floor(static_cast<double>(updates) / period));
    if (options_.schedule == Schedule::kCosine)
      factor = (1 + std::cos(std::numbers::pi * std::min(static_cast<double>(updates) / period, 1.0))) / 2;
    return static_cast<float>(options_.learning_rate * factor);
  }

  /// The learner, with the rate of its next update.
  train::Learner& scheduled() {
    learner().set_learning_rate(rate());
    return learner();
  }

  /// With the weights as they are now.
  Graph current_model() {
    Graph graph = model;
    for (size_t i = 0; learner_ && i < graph.variables.size(); ++i) {
      if (!graph.variables[i].name.empty()) graph.variables[i] = learner_->graph().variables[i];
    }
    return graph;
  }

  Graph model;

 private:
  void require_fit(const std::vector<Shape>& shapes) {
    if (shapes.size() != model.inputs.size())
      refuse(kLiteParamInvalid, "the model has ", model.inputs.size(), " inputs, but got ", shapes.size());
    for (size_t i = 0; i < shapes.size(); ++i) {
      const TensorType& type = model[model.inputs[i].value].type;
      const bool has_rank = type.form != Form::kTensor || type.shape.rank() == shapes[i].rank();
      if (!has_rank || shapes[i].empty() || std::ranges::min(shapes[i]) < 1 || shapes[i][0] != shapes[0][0])
        refuse(mindspore::kLiteInputTensorError, "input '", model.inputs[i].name, "' is ", type,
               ", and cannot take a batch of the shape ", shapes[i]);
    }
    const std::optional<int64_t> fixed = train::fixed_batch(model);
    if (has_separate_rows_ || !fixed || fixed == shapes[0][0]) return;
    train::require_separate_rows(current_model(), shapes);
    has_separate_rows_ = true;
  }

  const Shape& scores_for(const std::vector<Shape>& shapes) {
    constexpr size_t kKept = 16;
    learner();
    const auto found = std::ranges::find(known_scores_, shapes, &decltype(known_scores_)::value_type::first);
    if (found != known_scores_.end()) return found->second;
    require_fit(shapes);
    const Graph sized = train::size_model(current_model(), shapes).graph;
    if (known_scores_.size() == kKept) known_scores_.clear();
    return known_scores_.emplace_back(shapes, sized[sized.outputs[0].value].type.shape).second;
  }

  TrainOptions options_;
  std::optional<train::Learner> learner_;
  int axis_ = 0;
  bool has_separate_rows_ = false;
  std::vector<std::pair<std::vector<Shape>, Shape>> known_scores_;
};

Trainer::Trainer() = default;
Trainer::Trainer(Trainer&&) noexcept = default;
Trainer& Trainer::operator=(Trainer&&) noexcept = default;
Trainer::~Trainer() = default;

Status Trainer::Load(const std::string& path, const mindspore::Key& key, const std::string& key_mode) {
  return status_of([&] {
    Graph model = read_model(std::make_shared<const FileBytes>(path),
                             {.secret = api::secret_of(key, key_mode), .keeps_weights = true});
    end_loans(model);
    impl_ = std::make_unique<Impl>(std::move(model));
  });
}

std::vector<MSTensor> Trainer::GetInputs() const {
  return value_of([&] {
    const Graph& model = Impl::loaded(impl_).model;
    std::vector<MSTensor> inputs;
    inputs.reserve(model.inputs.size());
    for (const Port& input : model.inputs)
      inputs.emplace_back(api::TensorImpl::of_model(input.name, model[input.value].type, model.has_channels_last));
    return inputs;
  });
}

Status Trainer::Build(const TrainOptions& options, const std::vector<std::vector<int64_t>>& input_shapes) {
  Status status = status_of(
      [&] { Impl::loaded(impl_).build(options, std::vector<Shape>(input_shapes.begin(), input_shapes.end())); });
  if (!status && status != mindspore::kLiteModelRebuild) impl_.reset();
  return status;
}

Status Trainer::Step(const std::vector<MSTensor>& inputs, const MSTensor& labels, Score* score,
                     std::vector<StepProfile>* profile) {
  return status_of([&] {
    std::vector<StepTime> times;
    const Score result = Impl::loaded(impl_).run(inputs, labels, true, profile != nullptr ? &times : nullptr);
    if (score != nullptr) *score = result;
    if (profile != nullptr) profile->clear();
    for (const StepTime& time : times) profile->push_back({time.kernel, time.node, time.flops, time.seconds});
  });
}

Status Trainer::Evaluate(const std::vector<MSTensor>& inputs, const MSTensor& labels, Score* score) {
  return status_of([&] { api::non_null(score, "the score") = Impl::loaded(impl_).run(inputs, labels, false); });
}

Status Trainer::Flush() {
  return status_of([&] { Impl::loaded(impl_).scheduled().flush(); });
}

Status Trainer::ReleaseMemory() {
  return status_of([&] { Impl::loaded(impl_).learner().release(); });
}

float Trainer::GetLearningRate() const {
  return value_of([&] { return Impl::loaded(impl_).rate(); });
}

std::vector<MSTensor> Trainer::GetWeights() const {
  return value_of([&] {
    const train::Learner& learner = Impl::loaded(impl_).learner();
    return api::variables_of(learner, learner.trained());
  });
}

std::vector<MSTensor> Trainer::GetGradients() const {
  return value_of([&] { return api::gradients_of(Impl::loaded(impl_).learner()); });
}

Status Trainer::SetWeights(const std::vector<MSTensor>& weights) {
  return status_of([&] { api::set_variables(Impl::loaded(impl_).learner(), weights); });
}

Status Trainer::ApplyGradients(const std::vector<MSTensor>& gradients) {
  return status_of([&] { api::apply_gradients(Impl::loaded(impl_).scheduled(), gradients); });
}

Status Trainer::SaveCheckpoint(const std::string& path, const std::vector<int64_t>& position) const {
  return status_of([&] { train::save_checkpoint(path, Impl::loaded(impl_).learner(), position); });
}

Status Trainer::LoadCheckpoint(const std::string& path, std::vector<int64_t>* position) {
  return status_of([&] {
    std::vector<int64_t> saved = train::load_checkpoint(path, Impl::loaded(impl_).learner());
    if (position != nullptr) *position = std::move(saved);
  });
}

Status Trainer::Export(const std::string& path) const {
  return status_of([&] {
    if (!path.ends_with(".onnx") && !path.ends_with(".ms"))
      refuse(kLiteParamInvalid, "'", path, "' must end in .onnx or .ms");
    const Graph model = Impl::loaded(impl_).current_model();
    for (const size_t position : impl_->learner().trained()) {
      const Variable& weight = model.variables[position];
      if (!std::ranges::all_of(weight.initial.elements<float>(), [](float x) { return std::isfinite(x); }) &&
          impl_->learner().progress().updates > 0)
        fail(Fault::kInvalidInput, "the weight '", weight.name, "' is no longer finite; lower the learning rate");
    }
    const WriteOptions options = {.format =
                                      path.ends_with(".ms") ? WriteOptions::Format::kMs : WriteOptions::Format::kOnnx};
    replace_file(path, write_model(train::for_inference(model, model.variables, model.outputs), options).bytes);
  });
}

}  // namespace sporeling
