#pragma once

#include <string>
#include <vector>

#include "include/sporeling/convert.h"
#include "input_arguments.h"

namespace sporeling::cli {

struct ConvertJob {
  std::string model;
  std::string output;
  std::vector<std::string> inputs;  ///< Samples to compare on. Each is [NAME=]FILE; with none, they are made up.
  std::vector<ShapeArgument> shapes;
  EngineOptions engine;
  ConvertOptions options;  ///< Its type and its shapes come from the members above.
  bool compares = true;
};

/// Writes the format that the output's extension names, once the result is seen to load. Prints how far its outputs are
/// from the model's.
void convert(const ConvertJob& job, LoadedModel& model);

}  // namespace sporeling::cli
