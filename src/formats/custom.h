#pragma once

#include <functional>
#include <string>
#include <utility>

#include "ir/builder.h"
#include "ir/ops/foreign.h"

namespace sporeling {

/// A node whose operator only the library's user can know.
struct CustomNode {
  struct Result {
    std::string name;
    std::optional<TensorType> declared;  ///< As the file has it.
  };

  std::string name;
  std::string type;
  std::vector<std::pair<std::string, std::string>> attributes;
  std::vector<std::string> input_names;
  std::vector<Result> results;
};

/// Gives null if nothing can compute the node.
using CustomResolver = std::function<std::shared_ptr<const Foreign>(CustomNode)>;

/// The `count` results of a call. Its inputs are the operands but for the last `guides`, which are only there for
/// `infer` to see, and are computed only if their shapes depend on data.
std::vector<ValueId> compose_foreign(Builder& builder, const std::shared_ptr<const Foreign>& foreign,
                                     std::vector<ValueId> operands, size_t count, size_t guides = 0);

}  // namespace sporeling
