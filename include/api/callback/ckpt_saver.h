#pragma once

#include <iostream>
#include <string>

#include "include/api/callback/callback.h"
#include "include/api/serialization.h"

namespace mindspore {

/// Every so many epochs, writes the training graph to `<prefix>_trained_<epochs so far>.ms`. A failure ends the
/// training.
class CkptSaver : public TrainCallBack {
 public:
  explicit CkptSaver(int save_every_n, std::string filename_prefix)
      : every_(save_every_n), prefix_(std::move(filename_prefix)) {}

  CallbackRetValue EpochEnd(const TrainCallBackData& cb_data) override {
    const unsigned int done = cb_data.epoch_ + 1;
    if (every_ <= 0 || done % every_ != 0) return kContinue;
    const std::string file = prefix_ + "_trained_" + std::to_string(done) + ".ms";
    const Status status =
        Serialization::ExportModel(*cb_data.model_, kMindIR, file, kNoQuant, /*export_inference_only=*/false);
    if (!status) std::cerr << status << '\n';
    return status ? kContinue : kExit;
  }

 private:
  int every_;
  std::string prefix_;
};

}  // namespace mindspore
