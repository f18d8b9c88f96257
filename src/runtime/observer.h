#pragma once

#include <functional>
#include <optional>
#include <span>

#include "base/tensor.h"
#include "ir/graph.h"

namespace sporeling {

/// A node of the model's file, about to run or just run. The tensors match the origin's ports, are dense in the file's
/// own layout, and last only for the call. A sequence shows as an empty tensor.
struct Observation {
  const Origin& origin;
  bool has_run;
  std::span<const Tensor> inputs;
  /// Before the node has run these have their types but no elements, and there are none if their types depend on data.
  std::span<const Tensor> outputs;
  std::optional<double> device_seconds;  ///< Of a node that has run on a device: the time of its kernels there.
};

/// Called before and after each node of the file that is not folded into a constant, on the caller's thread.
using Observer = std::function<void(const Observation&)>;

}  // namespace sporeling
