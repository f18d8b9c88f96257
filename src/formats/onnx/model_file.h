#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "formats/onnx/attributes.h"

// The structure of an ONNX file, as views of its bytes.

namespace sporeling::onnx {

struct FileGraph;

struct FileNode {
  std::string_view name;  ///< That of its first output, if the file gives it none.
  std::string_view type;
  std::string_view domain;  ///< Empty for ONNX's own operators.
  std::string_view overload;
  std::vector<std::string_view> inputs;  ///< An empty name is an optional input or output that is left out.
  std::vector<std::string_view> outputs;
  Attributes attributes;
  std::vector<FileGraph> graphs;
  std::vector<std::string_view> captures;  ///< The values that those take from outside themselves.

  bool has_output(size_t index) const { return index < outputs.size() && !outputs[index].empty(); }
  /// The attribute of this name, or null.
  const FileGraph* graph(std::string_view attribute) const;
};

struct FileValue {
  std::string_view name;
  std::string_view message;  ///< An input's or an output's TypeProto, or an initializer's tensor.
};

struct FileGraph {
  std::string_view attribute;  ///< Its name in the node that holds it.
  std::vector<FileNode> nodes;
  std::vector<FileValue> initializers;
  std::vector<FileValue> sparse_initializers;
  std::vector<FileValue> inputs;
  std::vector<FileValue> outputs;
  std::vector<std::string_view> value_infos;
};

/// The TypeProto of each computed value that has one, by name.
using DeclaredTypes = std::unordered_map<std::string_view, std::string_view>;
DeclaredTypes declared_types(const FileGraph& graph);

/// The version of each domain.
using Opsets = std::map<std::string_view, int64_t>;

struct FileFunction {
  FileGraph body;
  Opsets opsets;
  Attributes defaults;
  std::string attribute_names;  ///< Separated by spaces.
};

struct ModelFile {
  FileGraph graph;
  Opsets opsets;
  /// By domain, name and overload.
  std::map<std::tuple<std::string_view, std::string_view, std::string_view>, FileFunction> functions;
};

/// Takes a ModelProto. Fails with `kInvalidModel` if it is malformed or lacks a part that every model has.
ModelFile parse_model(std::string_view model);

}  // namespace sporeling::onnx
