#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "input_arguments.h"
#include "loaded_model.h"
#include "timing.h"

namespace sporeling::cli {

struct BenchOptions {
  std::string model;
  std::vector<std::string> inputs;  ///< Each is [NAME=]FILE. With none, the inputs are made up.
  std::vector<ShapeArgument> shapes;
  EngineOptions engine;
  Budget budget;
  bool profile = false;
  bool json = false;
};

struct BenchResult {
  std::vector<Port> inputs;
  Engine engine;
  double load_ms = 0;
  double first_run_ms = 0;
  uint64_t peak_memory_bytes = 0;
  Latency latency;
  std::optional<double> flops;
  std::optional<std::vector<StepTiming>> steps;
};

/// Times the model, and prints the figures.
void bench(const BenchOptions& options);

}  // namespace sporeling::cli
