#pragma once

#include <optional>
#include <string>
#include <vector>

#include "../loaded_model.h"
#include "../preparation.h"
#include "course.h"
#include "include/sporeling/train.h"

namespace sporeling::cli {

struct TrainJob {
  std::string model;
  EngineOptions engine;
  std::vector<std::string> inputs;  ///< Each is [NAME=]FILE.
  std::string labels;
  std::string folder;  ///< In place of those two.
  Preparation preparation;
  TrainOptions options;  ///< Its period is in epochs here, and 0 is the default.
  std::optional<float> weight_decay;
  Course::Settings course;
  int64_t epochs = 1;
  std::string output;
  std::vector<std::string> curves;
  std::string checkpoint;
  int64_t save_every = 0;
  bool resumes = false;
  bool profiles = false;
};

/// After SIGINT or SIGTERM it saves a checkpoint, and then ends the process by that signal.
void train(const TrainJob& job);

}  // namespace sporeling::cli
