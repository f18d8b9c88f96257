#pragma once

#include <functional>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "ir/builder.h"
#include "ir/ops/control.h"

// How a reader makes the nodes of ir/ops/control.h.

namespace sporeling {

TensorType without_extents(TensorType type);
/// What is known of a value that may be either.
TensorType either(const TensorType& a, const TensorType& b);
/// The results of a node that gives a list of them.
std::vector<ValueId> items_of(Builder& builder, ValueId list, std::span<const TensorType> types);

/// Where the nodes of a branch or of a loop's body go.
class Nest {
 public:
  /// With `is_inline` that is the outer graph itself.
  Nest(Builder& outer, bool is_inline);

  Builder& builder() { return own_ ? *own_ : outer_; }
  /// What stands here for a value of the outer graph.
  ValueId import(ValueId outer_value);

  /// Appends the outer values that the body takes to `operands`.
  Body finish(std::span<const ValueId> outputs, std::vector<ValueId>& operands);

 private:
  Builder& outer_;
  std::optional<Builder> own_;
  std::unordered_map<ValueId, ValueId> imports_;
  std::vector<ValueId> captured_;
};

using BranchRecipe = std::function<std::vector<ValueId>(Nest& nest)>;

/// The results of one branch or the other. If the condition is a constant, only that branch is composed.
std::vector<ValueId> compose_branch(Builder& builder, ValueId condition, const BranchRecipe& if_true,
                                    const BranchRecipe& if_false);

/// Takes and gives what a `Loop`'s body does, but for the captured values.
using BodyRecipe = std::function<std::vector<ValueId>(Nest& nest, std::span<const ValueId> inputs)>;

/// The results of a `Loop`, for which either of `most` and `begins` may be `kNoValue`. The body is composed again if it
/// turns out to change the rank of a carried value.
std::vector<ValueId> compose_loop(Builder& builder, ValueId most, ValueId begins, std::span<const ValueId> carried,
                                  const BodyRecipe& body);

/// The `count` results of a `Deferred` node, whose types are unknown.
std::vector<ValueId> add_deferred(Builder& builder, Deferred deferred, std::vector<ValueId> operands, size_t count);

/// The `count` results of `recipe`: now if that can be, and otherwise deferred. The recipe may refer to nothing but its
/// own members and its arguments.
std::vector<ValueId> compose_or_defer(Builder& builder, std::vector<ValueId> operands, size_t count, Recipe recipe);

/// `value` as a model's output. A caller is told its element type before any run, so where only a run can tell, the
/// file's word stands, and is checked then.
ValueId expect_tensor(Builder& builder, ValueId value, DType declared);

}  // namespace sporeling
