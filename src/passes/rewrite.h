#pragma once

#include <span>
#include <vector>

#include "ir/builder.h"

namespace sporeling {

/// Looks at the node just added, whose operands have been rewritten already. Returns a value that equals it, or
/// `kNoValue`. A rule adds nodes and never removes any, so it need not ask who else uses the ones that it matches.
using Rule = ValueId (*)(Builder& builder, ValueId value);

/// Copies a graph into a new one, node by node.
class Rewriter {
 public:
  /// `shapes` makes the inputs' sizes final. Without it they stay as declared.
  explicit Rewriter(const Graph& source, std::span<const Rule> rules = {},
                    const std::span<const Shape>* shapes = nullptr);

  /// Copies the nodes up to and including `value`, and returns what stands for it. Errors name the file's node.
  ValueId copy_through(ValueId value);
  Builder& builder() { return builder_; }
  /// Copies the rest, and drops what no output or effect needs.
  Graph finish() &&;

 private:
  ValueId copy(const Node& node);
  ValueId apply_rules(ValueId value);

  const Graph& source_;
  std::span<const Rule> rules_;
  Builder builder_;
  std::vector<ValueId> copies_;
  ValueId next_ = 0;
};

}  // namespace sporeling
