#pragma once

#include <string>
#include <vector>

#include "include/sporeling/inspect.h"
#include "input_arguments.h"
#include "loaded_model.h"

namespace sporeling::cli {

struct InfoOptions {
  std::string model;
  std::vector<ShapeArgument> shapes;
  EngineOptions engine;
  bool json = false;
};

struct ModelInfo {
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  ModelSummary summary;
};

/// Prints what the model takes, gives and is made of.
void info(const InfoOptions& options);

}  // namespace sporeling::cli
