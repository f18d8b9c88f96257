#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "ir/graph.h"

namespace sporeling {

/// The only way to make a Graph. Checks each node by its shape rule as it is added, and folds constants.
class Builder {
 public:
  enum class Sizes {
    kDeclared,  ///< The inputs may be resized later, so shape arithmetic stays in the graph.
    kFinal,     ///< Shape arithmetic is folded too.
  };

  explicit Builder(Sizes sizes = Sizes::kDeclared, std::shared_ptr<const std::vector<Origin>> origins = nullptr);

  /// Goes on with a graph that was finished.
  Builder(Graph graph, Sizes sizes) : graph_(std::move(graph)), sizes_(sizes) {}

  /// For a body of `outer`'s graph, whose nodes and folds then count against the same limits.
  void count_with(const Builder& outer) { tally_ = outer.tally_; }

  bool has_final_sizes() const { return sizes_ == Sizes::kFinal; }

  ValueId input(std::string name, const TensorType& type);
  void output(std::string name, ValueId value);
  void effect(ValueId value) { graph_.effects.push_back(value); }

  /// A value that is `initial` in the first run, and in each later one what was last assigned to it.
  ValueId variable(const Tensor& initial);
  void assign(ValueId variable, ValueId next);

  /// From now on `weight` makes variables, which training can change and no fold takes in.
  void keep_weights() { keeps_weights_ = true; }
  bool keeps_weights() const { return keeps_weights_; }
  /// A constant, or while weights are kept a variable of that name. A 16-bit float is then kept as float32, and
  /// floats of other sizes stay constants.
  ValueId weight(const std::string& name, std::shared_ptr<Constant> value);

  ValueId constant(std::shared_ptr<Constant> value);
  ValueId constant(const Tensor& tensor) { return constant(std::make_shared<Constant>(tensor)); }
  /// A constant with no axes.
  ValueId scalar(DType dtype, double value);
  /// An int64 constant with one axis.
  ValueId integers(std::span<const int64_t> values);

  /// Fails, and adds nothing, if the operands do not suit `op`. Throws `Undecided` if that cannot be told yet.
  ValueId add(Op op, std::vector<ValueId> operands);
  /// A value of its own that equals `value`. Nothing is folded through it until the graph is next rewritten.
  ValueId stand_in(ValueId value);

  /// The nodes added from now on belong to `origin`.
  void set_origin(OriginId origin) { origin_ = origin; }
  OriginId origin() const { return origin_; }
  void reserve(size_t nodes) { graph_.nodes.reserve(nodes); }

  /// The reference lasts until the next node is added.
  const Node& operator[](ValueId value) const { return graph_[value]; }
  TensorType type(ValueId value) const { return graph_[value].type; }
  DType dtype(ValueId value) const { return graph_[value].type.dtype; }
  int rank(ValueId value) const { return graph_[value].type.shape.rank(); }
  /// Whether even the form of any of these is unknown.
  bool has_unknown(std::span<const ValueId> values) const;
  const Graph& graph() const { return graph_; }

  Graph finish(std::shared_ptr<const std::vector<Origin>> origins = nullptr) &&;

 private:
  struct Tally {
    int64_t nodes = 0;
    size_t given_bytes = 0;
    size_t folded_bytes = 0;
    double folding_work = 0;
  };

  ValueId push(Node node);
  Stage stage_of(const Node& node) const;
  bool should_evaluate(const Node& node) const;
  bool afford_work(const Node& node);
  Tensor evaluate(const Node& node) const;

  Graph graph_;
  Sizes sizes_;
  OriginId origin_ = kNoOrigin;
  bool keeps_weights_ = false;
  std::shared_ptr<Tally> tally_ = std::make_shared<Tally>();
};

}  // namespace sporeling
