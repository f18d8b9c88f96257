#pragma once

#include <iostream>
#include <vector>

#include "include/api/callback/callback.h"

namespace mindspore {

/// Keeps each epoch's mean of a measure of its steps. It prints those, and the measure of every n-th step, unless n is
/// 0.
class EpochMeans : public TrainCallBack {
 public:
  void Begin(const TrainCallBackData& /*cb_data*/) override { points_.clear(); }

  void EpochBegin(const TrainCallBackData& /*cb_data*/) override {
    sum_ = 0;
    steps_ = 0;
  }

  void StepEnd(const TrainCallBackData& cb_data) override {
    const float value = Measure(*cb_data.model_);
    sum_ += value;
    ++steps_;
    if (every_ > 0 && steps_ % every_ == 0)
      std::cout << cb_data.epoch_ + 1 << '.' << steps_ << ":\t" << name_ << " is " << value << '\n';
  }

  CallbackRetValue EpochEnd(const TrainCallBackData& cb_data) override {
    points_.emplace_back(cb_data.epoch_, steps_ > 0 ? sum_ / steps_ : 0);
    if (every_ > 0)
      std::cout << "Epoch (" << cb_data.epoch_ + 1 << "):\t" << name_ << " is " << points_.back().second << '\n';
    return kContinue;
  }

 protected:
  EpochMeans(const char* name, int every) : name_(name), every_(every) {}

  virtual float Measure(Model& model) = 0;
  const std::vector<GraphPoint>& points() const { return points_; }

 private:
  const char* name_;
  int every_;
  std::vector<GraphPoint> points_;
  double sum_ = 0;
  int steps_ = 0;
};

}  // namespace mindspore
