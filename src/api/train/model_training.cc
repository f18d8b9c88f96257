// The members of `Model` that serve training, but for its loops.

#include "api/failure.h"
#include "api/model_access.h"
#include "api/train/weights.h"

namespace mindspore {
namespace {

using namespace sporeling::api;

template <typename Look>
auto look_into(const Model& model, const Look& look) {
  return value_of([&] { return look(ModelAccess(model).to_read().trainable()); });
}

template <typename Change>
Status change(const Model& model, const Change& action) {
  return status_of([&] {
    const ModelAccess access(model);
    Training& training = access.to_run().trainable();
    training.has_changed = true;
    action(training);
  });
}

}  // namespace

Status Model::SetTrainMode(bool train) {
  return status_of([&] { ModelAccess(*this).to_run().set_train_mode(train); });
}

bool Model::GetTrainMode() const {
  return value_of([&] { return ModelAccess(*this).to_read().is_training(); });
}

Status Model::RunStep(const MSKernelCallBack& before, const MSKernelCallBack& after) { return Predict(before, after); }

std::vector<MSTensor> Model::GetPredictions() const {
  return value_of([&] { return ModelAccess(*this).to_read().predictions(); });
}

Status Model::SetLearningRate(float learning_rate) {
  return status_of([&] { ModelAccess(*this).to_run().trainable().learner.set_learning_rate(learning_rate); });
}

float Model::GetLearningRate() {
  return look_into(*this, [](const Training& training) { return training.learner.learning_rate(); });
}

Status Model::SetupVirtualBatch(int virtual_batch_multiplier, float lr, float momentum) {
  return change(*this, [&](Training& training) { training.set_virtual_batch(virtual_batch_multiplier, lr, momentum); });
}

std::vector<MSTensor> Model::GetGradients() const {
  return look_into(*this, [](const Training& training) { return gradients_of(training.learner); });
}

Status Model::ApplyGradients(const std::vector<MSTensor>& gradients) {
  return change(*this, [&](Training& training) { apply_gradients(training.learner, gradients); });
}

std::vector<MSTensor> Model::GetFeatureMaps() const {
  return look_into(*this, [](const Training& training) {
    std::vector<size_t> floats;
    const std::vector<sporeling::Variable>& variables = training.learner.graph().variables;
    for (size_t i = 0; i < variables.size(); ++i) {
      if (!variables[i].name.empty() && variables[i].initial.dtype() == sporeling::DType::kF32) floats.push_back(i);
    }
    return variables_of(training.learner, floats);
  });
}

Status Model::UpdateFeatureMaps(const std::vector<MSTensor>& new_weights) { return UpdateWeights(new_weights); }

std::vector<MSTensor> Model::GetTrainableParams() const {
  return look_into(*this,
                   [](const Training& training) { return variables_of(training.learner, training.learner.trained()); });
}

std::vector<MSTensor> Model::GetOptimizerParams() const {
  return look_into(
      *this, [](const Training& training) { return variables_of(training.learner, training.learner.settings()); });
}

Status Model::SetOptimizerParams(const std::vector<MSTensor>& params) {
  return change(*this, [&](Training& training) { set_variables(training.learner, params); });
}

Status Model::InitMetrics(const std::vector<Metrics*>& metrics) {
  return status_of([&] {
    for (Metrics* each : metrics) non_null(each, "a metric");
    ModelAccess(*this).to_run().metrics = metrics;
  });
}

std::vector<Metrics*> Model::GetMetrics() {
  return value_of([&] { return ModelAccess(*this).to_read().metrics; });
}

}  // namespace mindspore
