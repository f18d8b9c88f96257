#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "formats/onnx/attributes.h"

// The structure of an ONNX file, as views of its bytes.

namespace sporeling::onnx {

struct FileNode {
  std::string_view name;  ///< That of its first output, if the file gives it none.
  std::string_view type;
  std::string_view domain;               ///< Empty for ONNX's own operators.
  std::vector<std::string_view> inputs;  ///< An empty name is an optional input or output that is left out.
  std::vector<std::string_view> outputs;
  Attributes attributes;

  bool has_output(size_t index) const { return index < outputs.size() && !outputs[index].empty(); }
};

/// An input or an initializer.
struct FileValue {
  std::string_view name;
  std::string_view message;  ///< An input's TypeProto, or an initializer's TensorProto.
};

struct ModelFile {
  int64_t opset = 0;  ///< Of ONNX's own operators; zero if the model imports only others.
  std::vector<FileNode> nodes;
  std::vector<FileValue> initializers;
  std::vector<std::string_view> sparse_initializers;
  std::vector<FileValue> inputs;
  std::vector<std::string_view> outputs;
};

/// Takes a ModelProto. Fails with `kInvalidModel` if it is malformed or lacks a part that every model has.
ModelFile parse_model(std::string_view model);

}  // namespace sporeling::onnx
