#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "ir/graph.h"
#include "runtime/session.h"

namespace sporeling {

/// The node of the file at which the fast path leaves the reference path.
struct Parting {
  OriginId origin = kNoOrigin;
  double error = 0;              ///< The largest among the node's results.
  bool only_when_fused = false;  ///< Run node by node, the model agrees. This is the last node of the fused group.
};

struct Verdict {
  /// For each output, its `distance` from the reference.
  std::vector<double> errors;
  bool agrees = true;
  std::optional<Parting> parting;  ///< None if they agree, or if no node computes the outputs that do not.
};

/// Compares the plan that `Session::run` uses with the reference evaluation of the model as it was read.
///
/// A node is blamed only if its error matters: the outputs must still be wrong when the reference path takes over just
/// after it. So the noise that a cancellation leaves is passed over, unless something magnifies it. Each such trial
/// costs up to a reference run, and their number grows with the logarithm of the number of nodes. A model with
/// control flow, variables or 16-bit floats is checked more simply, as check_phases.h says.
Verdict check_program(const std::shared_ptr<const Program>& program, const SessionOptions& options,
                      std::span<const Tensor> inputs, double tolerance);

}  // namespace sporeling
