#include "ir/op.h"

#include <vector>

namespace sporeling {

Tensor result_of(const Op& op, Tensors operands) {
  std::vector<Operand> described;
  described.reserve(operands.size());
  for (const Tensor& operand : operands) described.push_back({operand.dtype(), operand.shape()});
  Tensor result(op.infer(described));
  op.evaluate(operands, result);
  return result;
}

}  // namespace sporeling
