#pragma once

#include <string>
#include <vector>

#include "preparation.h"

namespace sporeling::cli {

struct RunOptions {
  std::string model;
  std::vector<std::string> inputs;  ///< Each is [NAME=]FILE.
  std::string output_folder = ".";
  Preparation preparation;
  std::string labels;  ///< A file that names the classes, if any.
  int top = 5;
  EngineOptions engine;
};

/// Runs the model once, saves its outputs and prints their first values, or its top classes.
void run(const RunOptions& options);

}  // namespace sporeling::cli
