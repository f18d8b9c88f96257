#include "ir/ops/training.h"

#include <cmath>

#include "base/error.h"
#include "ir/elements.h"
#include "ir/graph.h"
#include "ir/ops/checks.h"
#include "ir/ops/walk.h"

namespace sporeling {

TensorType BatchNorm::infer(Operands operands) {
  check_count(operands, 5);
  const Operand& x = operands[0];
  check_float(x);
  check_axis(1, x.shape);
  for (const Operand& each : operands.subspan(1)) {
    check_same_dtype(x, each);
    check_shape(each, {x.shape[1]}, "statistics, scale and bias");
  }
  return {x.dtype, x.shape};
}

void BatchNorm::evaluate(Tensors operands, const Tensor& result) const {
  const AroundAxis around(result.shape(), 1);
  for (int64_t i = 0; i < result.count(); ++i) {
    const auto own = [&](int operand) { return load<double>(operands[operand], i / around.inner % around.extent); };
    store(result, i, (load<double>(operands[0], i) - own(3)) / std::sqrt(own(4) + epsilon) * own(1) + own(2));
  }
}

TensorType Dropout::infer(Operands operands) const {
  check_count(operands, 1);
  require(kept > 0 && kept <= 1, "it would keep a share of ", kept);
  return {operands[0].dtype, operands[0].shape};
}

void Dropout::evaluate(Tensors operands, const Tensor& result) {
  std::copy_n(operands[0].bytes(), byte_size(result.type()), result.bytes());
}

void GradientOf::evaluate(Tensors /*operands*/, const Tensor& /*result*/) {
  fail(Fault::kUnsupported, "only an optimiser may read a gradient");
}

bool has_updates(const Graph& graph) {
  return std::ranges::any_of(graph.effects, [&](ValueId effect) { return graph[effect].op.as<Update>() != nullptr; });
}

}  // namespace sporeling
