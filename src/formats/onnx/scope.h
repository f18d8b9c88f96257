#pragma once

#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "formats/custom.h"
#include "formats/nesting.h"
#include "formats/node_log.h"
#include "formats/onnx/model_file.h"
#include "formats/storage.h"

namespace sporeling::onnx {

/// What all the scopes of one file share.
struct Reading {
  const ModelFile& model;
  Storage storage;
  NodeLog log;
  Builder builder;
  const CustomResolver& resolve_custom;
  std::optional<DeclaredTypes> types;  ///< Of the main graph, once a custom node needs them.
  ValueId runs = kNoValue;             ///< A variable that counts them, once a random operator needs it.
};

/// The named values of a graph, a subgraph or one call of a function, while its nodes are read.
class Scope {
 public:
  explicit Scope(Reading& reading) : reading_(reading), builder_(reading.builder), opsets_(&reading.model.opsets) {}

  void read_initializers(const FileGraph& graph);
  bool defines(std::string_view name) const { return values_.contains(name); }
  void define(std::string_view name, ValueId value);
  /// Reads the nodes, and returns the outputs.
  std::vector<ValueId> read_nodes(const FileGraph& graph);

  /// As `Call::read_graph`.
  std::vector<ValueId> read_subgraph(const FileGraph& graph, Nest& nest, std::span<const ValueId> inputs,
                                     ValueId iteration);

 private:
  Scope(Scope& parent, Nest& nest);

  void read_node(const FileNode& node);
  std::vector<ValueId> compose(const FileNode& given, std::vector<ValueId> inputs);
  /// Gives no values if nothing can compute it.
  std::vector<ValueId> compose_custom(const FileNode& node, std::vector<ValueId> inputs);
  std::vector<ValueId> call_function(const FileFunction& function, const FileNode& node,
                                     std::span<const ValueId> inputs);
  ValueId value_of(std::string_view name);
  /// The number of the run, and of the iteration of each loop around this.
  ValueId moment();

  Reading& reading_;
  Builder& builder_;
  const Opsets* opsets_;
  Scope* parent_ = nullptr;
  Nest* nest_ = nullptr;
  bool sees_parent_ = true;
  const Attributes* arguments_ = nullptr;  ///< Those of the function that this is in.
  ValueId iteration_ = kNoValue;
  std::unordered_map<std::string_view, ValueId> values_;
};

}  // namespace sporeling::onnx
