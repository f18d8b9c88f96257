#pragma once

#include <string>
#include <vector>

#include "loaded_model.h"

namespace sporeling::cli {

struct RunOptions {
  std::string model;
  std::vector<std::string> inputs;  ///< Each is [NAME=]FILE.
  std::string output_folder = ".";
  EngineOptions engine;
};

/// Runs the model once, saves its outputs and prints their first values.
void run(const RunOptions& options);

}  // namespace sporeling::cli
