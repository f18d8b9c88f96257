#pragma once

#include "runtime/check.h"

namespace sporeling {

/// `check_program` for a model that cannot be taken up at any node, because it holds more there than the file's
/// tensors. Blames the first of the file's outermost nodes whose result is out of tolerance.
Verdict check_in_phases(const std::shared_ptr<const Program>& program, const SessionOptions& options,
                        std::span<const Tensor> inputs, double tolerance);

}  // namespace sporeling
