#pragma once

#include <array>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "ir/graph.h"

// Nodes that stand for other nodes. Each gives a list of results, which `Item` takes apart.

namespace sporeling {

class Builder;
class Foreign;

/// A graph inside a node. It shares the constants and origins of the graph around it, and takes whatever else it needs
/// of that as its last inputs.
using Body = std::shared_ptr<const Graph>;

/// (one-element bool, the inputs of the first branch, those of the second). The branch that is taken replaces it once
/// the condition is known.
struct If {
  static constexpr std::string_view kName = "If";
  std::array<Body, 2> branches;  ///< For true and for false. Null for one that is invalid for these operands.
  std::string failure;           ///< Why that one is.

  static bool decides_shape(size_t operand) { return operand == 0; }
  static TensorType infer(Operands /*operands*/) { return TensorType::of(Form::kList); }
};

/// (int64 scalar most iterations, bool scalar whether to begin, carried values..., captured values...).
///
/// The body takes the same, but with the iteration's number first. It gives whether to go on, the next carried values,
/// and any further tensors. The results are the last carried values, and then each further tensor, stacked.
struct Loop {
  static constexpr std::string_view kName = "Loop";
  static constexpr size_t kFirstCarried = 2;
  Body body;
  size_t carried = 0;

  static TensorType infer(Operands /*operands*/) { return TensorType::of(Form::kList); }
};

/// Adds nodes that compute some results from the operands, or throws `Undecided`.
using Recipe = std::function<std::vector<ValueId>(Builder& builder, std::span<const ValueId> operands)>;

/// (operands...): a composition that waits for its operands' shapes, and perhaps their elements.
struct Deferred {
  static constexpr std::string_view kName = "Deferred";
  std::shared_ptr<const Recipe> recipe;
  std::vector<bool> is_awaited;            ///< For each operand: whether the recipe needs its elements.
  std::shared_ptr<const Foreign> foreign;  ///< What the recipe calls, if that is all that it does.

  bool decides_shape(size_t operand) const { return is_awaited[operand]; }
  static TensorType infer(Operands /*operands*/) { return TensorType::of(Form::kList); }
};

/// The node that stands for `recipe` when it has thrown `Undecided` about `awaited`, or has not been tried. `first_new`
/// is the first value that it added.
Deferred defer(std::shared_ptr<const Recipe> recipe, const Graph& graph, std::span<const ValueId> operands,
               ValueId first_new, ValueId awaited);

/// Calls `visit` for `graph` and every body in it, however deep.
void for_each_graph(const Graph& graph, const std::function<void(const Graph&)>& visit);

/// Afterwards no constant in it, however deep, refers to a file.
void end_loans(const Graph& graph);
/// `op` with `change` applied to each of its bodies, if it has any.
Op with_bodies(const Op& op, const std::function<Graph(const Graph&)>& change);

}  // namespace sporeling
