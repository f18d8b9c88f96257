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

/// Prints those that `--device gpu` can take.
void list_devices(bool as_json);

}  // namespace sporeling::cli
