#pragma once

#include <functional>

#include "include/api/callback/callback.h"
#include "include/api/model.h"

namespace mindspore {

constexpr int DONT_UPDATE_LR = 0;
constexpr int UPDATE_LR = 1;

/// Changes `*lr`, and says whether that is to be used.
using LR_Lambda = std::function<int(float* lr, int epoch, void* cb_data)>;

/// `multiplication` points to a float.
inline int MultiplicativeLRLambda(float* lr, int /*epoch*/, void* multiplication) {
  if (lr == nullptr || multiplication == nullptr) return DONT_UPDATE_LR;
  *lr *= *static_cast<float*>(multiplication);
  return UPDATE_LR;
}

/// The data of the function of the same name, which multiplies by `gamma` every `step_size` epochs.
struct StepLRLambda {
  StepLRLambda(int step, float g) : step_size(step), gamma(g) {}

  int step_size;
  float gamma;
};

inline int StepLRLambda(float* lr, int epoch, void* step_size) {
  auto* data = static_cast<struct StepLRLambda*>(step_size);
  const bool is_due = data != nullptr && data->step_size > 0 && (epoch + 1) % data->step_size == 0;
  return is_due ? MultiplicativeLRLambda(lr, epoch, &data->gamma) : DONT_UPDATE_LR;
}

/// Calls the function after every `step` epochs.
class LRScheduler : public TrainCallBack {
 public:
  explicit LRScheduler(LR_Lambda lambda_func, void* lr_cb_data = nullptr, int step = 1)
      : change_(std::move(lambda_func)), data_(lr_cb_data), step_(step) {}

  CallbackRetValue EpochEnd(const TrainCallBackData& cb_data) override {
    const int epoch = static_cast<int>(cb_data.epoch_);
    float rate = cb_data.model_->GetLearningRate();
    if (step_ <= 0 || (epoch + 1) % step_ != 0 || change_(&rate, epoch, data_) != UPDATE_LR) return kContinue;
    return cb_data.model_->SetLearningRate(rate) ? kContinue : kExit;
  }

 private:
  LR_Lambda change_;
  void* data_;
  int step_;
};

}  // namespace mindspore
