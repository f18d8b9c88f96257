#pragma once

#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "formats/node_log.h"
#include "formats/tflite/operator_table.h"

namespace sporeling::tflite {

/// A variable or a table that nodes reach by a handle.
struct Resource {
  ValueId variable = kNoValue;
  ValueId value = kNoValue;  ///< What was assigned last.
  struct Table {
    Tensor keys;
    Tensor values;
  };
  std::optional<Table> table;
};

/// What all the scopes of one file share.
struct Reading {
  Table model;
  Buffers buffers;
  NodeLog log;
  std::map<std::string, int64_t> handles;
  std::deque<Resource> resources;
  bool is_initializing = false;
};

/// The values of a subgraph's tensors, while its nodes are read.
class Scope {
 public:
  Scope(Reading& reading, Builder& builder, int64_t subgraph, const Scope* parent = nullptr);

  Reading& reading() const { return reading_; }
  /// Whether its nodes run exactly once in each run, as those that make a variable must.
  bool is_unconditional() const { return is_unconditional_; }

  std::vector<int32_t> input_tensors() const;
  std::vector<int32_t> output_tensors() const;
  TensorInfo info(int64_t tensor) const;

  void define(int32_t tensor, ValueId value) { values_[tensor] = value; }
  void read_nodes();
  ValueId value_of(int32_t tensor);

  /// Reads another subgraph into `builder`, and returns its outputs.
  std::vector<ValueId> read_subgraph(Builder& builder, int64_t subgraph, std::span<const ValueId> inputs) const;
  /// For each input of another subgraph: whether it is the output in the same place.
  std::vector<bool> passed_through(int64_t subgraph) const;

 private:
  void read_node(const Table& node, int64_t index);
  void compose(const Operator& entry, const Table& node, OriginId origin);

  Reading& reading_;
  Builder& builder_;
  Table subgraph_;
  bool is_outermost_;
  bool is_unconditional_;
  std::unordered_map<int32_t, ValueId> values_;
  std::unordered_map<int32_t, ValueId> variables_;
};

}  // namespace sporeling::tflite
