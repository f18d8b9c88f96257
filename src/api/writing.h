#pragma once

#include <string>

#include "api/built_model.h"
#include "formats/write_model.h"
#include "include/sporeling/quantize.h"

namespace sporeling::api {

/// A model's graph for inference, and how to write it.
struct Writing {
  Writing(const BuiltModel& model, const ConvertOptions& given);

  Graph graph;
  WriteOptions options;
};

/// `report` may be null.
std::string quantized_file(const BuiltModel& model, const ConvertOptions& conversion, const QuantizeOptions& options,
                           QuantizeReport* report);

void fill(mindspore::Buffer& buffer, const std::string& bytes);

}  // namespace sporeling::api
