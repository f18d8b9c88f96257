#pragma once

#include "ir/op.h"

namespace sporeling {

/// (the inputs of a file's node, then its outputs if it has run). Computes nothing: the runtime shows the operands to
/// whoever observes the run.
struct Probe {
  static constexpr std::string_view kName = "Probe";
  bool has_run = false;

  static TensorType infer(Operands /*operands*/) { return {DType::kBool, {0}}; }
  static void evaluate(Tensors /*operands*/, const Tensor& /*result*/) {}
};

}  // namespace sporeling
