#pragma once

#include <optional>
#include <string>
#include <vector>

#include "include/sporeling/quantize.h"
#include "input_arguments.h"
#include "samples.h"

namespace sporeling::cli {

struct ConvertJob {
  std::string model;
  std::string output;
  std::vector<std::string> inputs;  ///< Samples to compare on. Each is [NAME=]FILE; with none, they are made up.
  std::vector<ShapeArgument> shapes;
  EngineOptions engine;
  ConvertOptions options;  ///< Its type and its shapes come from the members above.
  bool compares = true;
  std::optional<QuantizeOptions> quantization;  ///< Its samples come from the next, or else are those to compare on.
  SampleSource calibration;
  std::string nodes_file;  ///< Where to list the quantized nodes as CSV, if anywhere.
};

/// Writes the format that the output's extension names, once the result is seen to load. Prints how far its outputs are
/// from the model's and, if it is quantized, what that has gained.
void convert(const ConvertJob& job, LoadedModel& model);

}  // namespace sporeling::cli
