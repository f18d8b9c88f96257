#pragma once

#include <chrono>
#include <iostream>

#include "include/api/callback/callback.h"

namespace mindspore {

/// Prints how long each epoch took.
class TimeMonitor : public TrainCallBack {
 public:
  void EpochBegin(const TrainCallBackData& /*cb_data*/) override { start_ = std::chrono::steady_clock::now(); }

  CallbackRetValue EpochEnd(const TrainCallBackData& cb_data) override {
    const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start_;
    std::cout << "Epoch (" << cb_data.epoch_ + 1 << "):\tTime is " << taken.count() << " ms\n";
    return kContinue;
  }

 private:
  std::chrono::steady_clock::time_point start_;
};

}  // namespace mindspore
