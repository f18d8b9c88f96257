#pragma once

#include <optional>
#include <vector>

#include "formats/ms/model.h"

namespace sporeling::ms {

/// MindSpore has no loops or branches, but functions that end by calling one of several others. This finds the
/// structure again, from the post-dominators of those calls.
class TailCalls {
 public:
  explicit TailCalls(const Model& model);

  /// The position of the node whose results are the function's own, if it calls known functions and nothing follows.
  std::optional<size_t> tail_of(FunctionId function) const { return tails_[function]; }
  /// The first function that every way on from this one goes through, if there is one.
  FunctionId join_of(FunctionId function) const { return joins_[function] < exit() ? joins_[function] : kNoFunction; }
  /// If the function heads a loop: 0 if that goes on when its condition is true, and 1 if when it is false.
  std::optional<size_t> looping_side(FunctionId function) const;

 private:
  FunctionId exit() const { return static_cast<FunctionId>(tails_.size()); }
  void find_joins();

  std::vector<std::optional<size_t>> tails_;
  std::vector<std::vector<FunctionId>> successors_;
  std::vector<FunctionId> joins_;
};

}  // namespace sporeling::ms
