#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "include/api/model.h"

namespace sporeling {

struct ConvertOptions {
  mindspore::ModelType type = mindspore::kMindIR_Lite;  ///< As `Serialization::ExportModel` takes it.
  bool fp16 = false;                                    ///< Stores the float32 weights as float16.
  std::vector<std::string> outputs;                     ///< The tensors to cut the model at, if any.
  /// Fixes these inputs' extents, in the order of axes that they have now.
  std::map<std::string, std::vector<int64_t>> input_shapes;
  std::map<std::string, std::string> input_names;  ///< New ones, by the present ones.
  /// NCHW or NHWC reorders each one of four axes whose `format()` is the other.
  mindspore::Format input_format = mindspore::DEFAULT_FORMAT;
  mindspore::Format output_format = mindspore::DEFAULT_FORMAT;
  /// Those of int64 become int32.
  bool int32_inputs = false;
  bool int32_outputs = false;
  mindspore::Key key;
  std::string mode = mindspore::kDecModeAesGcm;
};

/// `Serialization::ExportModel` with more choices. `notes`, if given, says where the result behaves otherwise than the
/// model.
MS_API mindspore::Status Convert(const mindspore::Model& model, const ConvertOptions& options,
                                 mindspore::Buffer* converted, std::vector<std::string>* notes = nullptr);

}  // namespace sporeling
