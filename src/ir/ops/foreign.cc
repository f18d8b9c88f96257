#include "ir/ops/foreign.h"

namespace sporeling {

void ForeignResult::evaluate(Tensors operands, const Tensor& result) const {
  std::vector<Tensor> places;
  for (const TensorType& type : *types) places.push_back(places.size() == index ? result : Tensor(type));
  foreign->run(operands, places);
}

Value ForeignList::compute(Values operands) const {
  std::vector<Tensor> inputs;
  inputs.reserve(operands.size());
  for (const Value& operand : operands) inputs.push_back(operand.tensor());
  const std::vector<Tensor> results = foreign->run(inputs, {});
  return Value(std::vector<Value>(results.begin(), results.end()));
}

}  // namespace sporeling
