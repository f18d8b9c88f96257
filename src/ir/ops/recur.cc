#include "ir/ops/recur.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "ir/elements.h"
#include "ir/ops/checks.h"

namespace sporeling {
namespace {

double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }

}  // namespace

TensorType Recur::infer(Operands operands) const {
  check_count(operands, 4);
  const Operand& input = operands[0];
  check_float(input);
  for (const Operand& operand : operands) check_same_dtype(input, operand);
  check_rank(input, 3, "gates");
  check_rank(operands[1], 2, "recurrent weights");
  const int64_t batch = input.shape[1];
  const int64_t size = operands[1].shape[1];
  const int64_t width = extent_product(gates(), size);
  check_shape(input, {kDynamic, batch, width}, "gates");
  check_shape(operands[1], {width, size}, "recurrent weights");
  check_shape(operands[2], {batch, size}, "hidden state");
  check_shape(operands[3], cell == Cell::kLstm ? Shape{batch, size} : Shape{size}, "cell state or bias");
  return {input.dtype, {input.shape[0] == kDynamic ? kDynamic : input.shape[0] + 2, batch, size}};
}

void Recur::evaluate(Tensors operands, const Tensor& result) const {
  const int64_t steps = operands[0].shape()[0];
  const int64_t size = result.shape()[2];
  const int64_t state = result.shape()[1] * size;
  const int64_t cells = (steps + 1) * state;
  for (int64_t i = 0; i < state; ++i) {
    store(result, i, load<double>(operands[2], i));
    store(result, cells + i, cell == Cell::kLstm ? load<double>(operands[3], i) : 0);
  }
  for (int64_t i = 0; i < steps * state; ++i) {
    const int64_t unit = i % size;
    const int64_t row = i - unit;
    const auto given = [&](int gate) { return load<double>(operands[0], row * gates() + gate * size + unit); };
    const auto product = [&](int gate) {
      double sum = 0;
      for (int64_t k = 0; k < size; ++k) {
        sum += load<double>(result, row + k) * load<double>(operands[1], (gate * size + unit) * size + k);
      }
      return sum;
    };
    const auto opening = [&](int gate) { return sigmoid(given(gate) + product(gate)); };
    if (cell == Cell::kGru) {
      const double candidate = std::tanh(given(2) + opening(1) * (product(2) + load<double>(operands[3], unit)));
      store(result, state + i, candidate + opening(0) * (load<double>(result, i) - candidate));
      continue;
    }
    double kept = opening(2) * load<double>(result, cells + i % state) + opening(0) * std::tanh(given(3) + product(3));
    if (cell_limit > 0) kept = std::clamp<double>(kept, -cell_limit, cell_limit);
    store(result, cells + i % state, kept);
    store(result, state + i, opening(1) * std::tanh(kept));
  }
}

double Recur::flops(Operands operands, const Shape& result) const {
  return 2 * static_cast<double>(element_count(operands[0].shape)) * static_cast<double>(result[2]);
}

}  // namespace sporeling
