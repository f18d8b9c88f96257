#pragma once

#include <string>
#include <vector>

#include "include/sporeling/inspect.h"
#include "input_arguments.h"
#include "loaded_model.h"

namespace sporeling::cli {

struct CheckOptions {
  std::string model;
  std::vector<std::string> inputs;  ///< Each is [NAME=]FILE. With none, the inputs are made up.
  std::vector<ShapeArgument> shapes;
  EngineOptions engine;
  double tolerance = 1e-4;
  bool json = false;
};

struct CheckResult {
  std::vector<Port> inputs;
  Engine engine;
  double tolerance = 0;
  CheckReport report;
};

/// Compares the fast path with the reference path and prints the errors. Then fails if they disagree.
void check_model(const CheckOptions& options);

}  // namespace sporeling::cli
