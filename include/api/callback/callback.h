#pragma once

#include <cstdint>
#include <utility>

namespace mindspore {

class Model;

/// An epoch, and a measure of it.
using GraphPoint = std::pair<int, float>;

struct TrainCallBackData {
  TrainCallBackData(bool train_mode, int epoch, int step, Model* model)
      : train_mode_(train_mode), epoch_(epoch), step_(step), model_(model) {}

  bool train_mode_;
  unsigned int epoch_;  ///< From 0.
  unsigned int step_;   ///< From 0 in `Train` and from 1 in `Evaluate`. At an epoch's end it is the last step's.
  Model* model_;
};

enum CallbackRetValue : uint32_t {
  kContinue = 0,
  kStopTraining = 1,  ///< The loop ends as if it had run all its epochs.
  kExit = 2,          ///< It ends with `kLiteError`, and without `End`.
  kUnknownRetValue = 0xFFFFFFFF
};

/// Watches `Model::Train` or `Evaluate`, and may use the model meanwhile.
class TrainCallBack {
 public:
  virtual ~TrainCallBack() = default;

  virtual void Begin(const TrainCallBackData& /*cb_data*/) {}
  virtual void End(const TrainCallBackData& /*cb_data*/) {}
  virtual void EpochBegin(const TrainCallBackData& /*cb_data*/) {}
  virtual CallbackRetValue EpochEnd(const TrainCallBackData& /*cb_data*/) { return kContinue; }
  /// The model's inputs have the batch by now, and may be changed.
  virtual void StepBegin(const TrainCallBackData& /*cb_data*/) {}
  virtual void StepEnd(const TrainCallBackData& /*cb_data*/) {}
};

}  // namespace mindspore
