#pragma once

#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "ir/builder.h"
#include "ir/ops/control.h"

namespace sporeling {

/// Looks at the node just added, whose operands have been rewritten already. Returns a value that equals it, or
/// `kNoValue`. A rule adds nodes and never removes any, so it need not ask who else uses the ones that it matches.
using Rule = ValueId (*)(Builder& builder, ValueId value);

/// What an input turns out to be.
struct Argument {
  TensorType type;
  std::shared_ptr<Constant> value;  ///< Set if the graph is to hold for these elements alone.
};

/// Copies a graph into a new one, node by node.
class Rewriter {
 public:
  /// `arguments` makes the inputs' sizes final, and with that the branches and deferred nodes that they decide are
  /// replaced. Without it the sizes stay as declared, and the rules reach into bodies.
  explicit Rewriter(const Graph& source, std::span<const Rule> rules = {},
                    std::optional<std::span<const Argument>> arguments = std::nullopt);

  /// Shows the rules values of every type, and not only float32.
  Rewriter& for_any_type() {
    sees_any_type_ = true;
    return *this;
  }

  /// Copies the nodes up to and including `value`, and returns what stands for it. Errors name the file's node.
  ValueId copy_through(ValueId value) { return copy_through(top_, value); }
  Builder& builder() { return builder_; }
  /// Copies the rest, and drops what no output or effect needs.
  Graph finish();
  /// Whether a deferred node has been replaced, by nodes that no rule has seen.
  bool has_expanded() const { return has_expanded_; }

 private:
  /// How far the source, or a branch in it, has been copied.
  struct Progress {
    explicit Progress(const Graph& source) : graph(source), copies(source.nodes.size(), kNoValue) {}

    const Graph& graph;
    std::vector<ValueId> copies;
    ValueId next = 0;
  };

  ValueId copy_through(Progress& progress, ValueId value);
  /// Returns what stands for the outputs.
  std::vector<ValueId> copy_rest(Progress& progress);
  ValueId copy(const Node& node, std::vector<ValueId> operands);
  ValueId copy_constant(const Node& node);
  ValueId take_branch(const If& choice, std::span<const ValueId> operands);
  ValueId expand(const Deferred& deferred, std::vector<ValueId> operands);
  ValueId apply_rules(ValueId value);

  Progress top_;
  std::span<const Rule> rules_;
  bool is_final_;
  Builder builder_;
  std::unordered_map<std::string, ValueId> small_constants_;  ///< By type and bytes.
  bool has_expanded_ = false;
  bool sees_any_type_ = false;
};

}  // namespace sporeling
