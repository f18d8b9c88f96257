#pragma once

#include <span>
#include <utility>
#include <vector>

#include "formats/writing/patterns.h"
#include "formats/writing/sketch.h"
#include "ir/ops/window.h"

namespace sporeling {

/// What the writers share as they turn one graph into one body of a sketch.
class Emitter {
 public:
  using Id = Sketch::Id;

  Emitter(const Emitter&) = delete;
  Emitter& operator=(const Emitter&) = delete;
  virtual ~Emitter() = default;

  /// Makes the graph the sketch's first body, with its inputs and outputs, and finishes the sketch.
  void emit_model();

 protected:
  /// Adds a body to the sketch.
  Emitter(const Graph& graph, Sketch& sketch);

  /// Emits every node, and returns the outputs. What fails with `kUnsupported` becomes one of the sketch's refusals.
  std::vector<Id> emit_graph(std::span<const Id> inputs);
  /// Defines the value, or a later one that it has taken in too.
  virtual void emit_node(ValueId value) = 0;
  /// The value with its own type and order of axes.
  virtual Id exact(ValueId value) = 0;
  /// A node that copies it.
  virtual Id copy(Id id) = 0;

  const Node& node(ValueId value) const { return graph_[value]; }
  int rank(ValueId value) const { return graph_[value].type.shape.rank(); }
  DType dtype_of(Id id) const { return sketch_.values[id].type.dtype; }

  /// A node with one output, which by default has the type of the first input.
  Id emit(std::string_view type, std::vector<Id> inputs, Options options = {}, std::optional<DType> dtype = {});
  std::vector<Id> emit_many(std::string_view type, std::vector<Id> inputs, Options options,
                            std::span<const DType> dtypes);
  /// `result` and the values that only led to it need no node of their own.
  void take_in(ValueId first, ValueId result);

  Id scalar(DType dtype, double value);
  Id list(DType dtype, std::span<const int64_t> values);
  /// Null gives `kNone`.
  Id flat(const Constant* constant);
  static std::vector<double> listed(std::span<const int64_t> values) { return {values.begin(), values.end()}; }
  static std::vector<double> listed(const Window& window, int64_t WindowAxis::*member);
  template <typename T>
  static std::vector<double> one(T value) {
    return {static_cast<double>(value)};
  }
  /// Of an If or a Loop.
  std::vector<DType> result_types(ValueId list) const;

  const Graph& graph_;
  Sketch& sketch_;
  const size_t body_;
  const Patterns patterns_;
  std::vector<Id> ids_;                                 ///< In the order of axes that each value has in the graph.
  std::unordered_map<ValueId, std::vector<Id>> lists_;  ///< The results of a branch or a loop.
  OriginId origin_ = kNoOrigin;

 private:
  void refuse(const std::string& subject, std::string_view cause) {
    if (!sketch_.keeps_primitives) sketch_.refusals.insert(concat(subject, ": ", cause));
  }
  /// Emits the node as the primitive that it is.
  void keep(ValueId value);

  std::vector<bool> is_taken_;
  std::vector<ValueId> just_taken_;
  std::unordered_map<ValueId, std::vector<TensorType>> item_types_;  ///< For each node that has several results.
};

}  // namespace sporeling
