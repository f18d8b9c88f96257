#include "ir/ops/quantization.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "ir/ops/checks.h"
#include "ir/ops/runs.h"
#include "ir/ops/walk.h"

namespace sporeling {
namespace {

__extension__ using Product = __int128;

/// `multiplier * 2^(shift - 31)`.
struct Factor {
  explicit Factor(double real) {
    if (!std::isfinite(real)) return;
    multiplier = std::llround(std::ldexp(std::frexp(real, &shift), 31));
    if (multiplier == int64_t{1} << 31) {
      multiplier /= 2;
      ++shift;
    }
    if (shift < -31) multiplier = 0;
    shift = std::clamp(shift, -31, 30);
  }

  int64_t times_narrow(int64_t x) const {
    const Product exact = Product{x} * multiplier * (int64_t{1} << std::max(shift, 0));
    const auto high = static_cast<int64_t>((exact + (1 << 30)) >> 31);
    if (shift >= 0) return std::clamp<int64_t>(high, INT32_MIN, INT32_MAX);
    // Halves go away from zero.
    return (high + (int64_t{1} << (-shift - 1)) - (high < 0 ? 1 : 0)) >> -shift;
  }

  int64_t times_wide(int64_t x) const {
    const int64_t reduced = std::min<int64_t>((multiplier + (1 << 15)) >> 16, INT16_MAX);
    const Product exact = Product{x} * reduced * (int64_t{1} << 15);
    return static_cast<int64_t>((exact + ((Product{1} << (30 - shift)) >> 1)) >> (30 - shift));
  }

  int64_t multiplier = 0;
  int shift = 0;
};

Dims strides_for(const Tensor& operand, const Tensor& result) {
  return repeating_strides(operand.shape(), result.shape().rank());
}

}  // namespace

TensorType Dequantize::infer(Operands operands) const {
  check_count(operands, 3);
  check_number(operands[0]);
  check_float(operands[1]);
  check_same_dtype(operands[0], operands[2]);
  return {operands[1].dtype,
          broadcast_shapes(operands[0].shape, broadcast_shapes(operands[1].shape, operands[2].shape))};
}

void Dequantize::evaluate(Tensors operands, const Tensor& result) const {
  const auto strides = [&](int operand) { return strides_for(operands[operand], result); };
  std::array<Block<double>, 3> blocks;
  std::array<std::span<double>, 3> runs;
  for (Walk walk(result.shape(), {strides(0), strides(1), strides(2)}, kBlockLength); !walk.done(); walk.next()) {
    for (int i = 0; i < 3; ++i)
      load_run(operands[i], walk.offset(i), walk.stride(i), runs[i] = blocks[i].up_to(walk.length()));
    for (size_t i = 0; i < runs[0].size(); ++i) runs[0][i] = (runs[0][i] - runs[2][i]) * runs[1][i];
    store_run(result, walk.position(), 1, runs[0]);
  }
}

TensorType Rescale::infer(Operands operands) const {
  check_count(operands, 2);
  const Operand& x = operands[0];
  require(x.dtype == DType::kI32 || x.dtype == DType::kI64, "expected int32 or int64, not ", x);
  check_float(operands[1]);
  return {x.dtype, broadcast_shapes(x.shape, operands[1].shape)};
}

void Rescale::evaluate(Tensors operands, const Tensor& result) const {
  for (Walk walk(result.shape(), {strides_for(operands[0], result), strides_for(operands[1], result)}); !walk.done();
       walk.next()) {
    Factor factor(load<double>(operands[1], walk.offset(1)));
    for (int64_t i = 0; i < walk.length(); ++i) {
      if (walk.stride(1) != 0) factor = Factor(load<double>(operands[1], walk.offset(1) + i * walk.stride(1)));
      const auto x = load<int64_t>(operands[0], walk.offset(0) + i * walk.stride(0));
      store(result, walk.position() + i, result.dtype() == DType::kI32 ? factor.times_narrow(x) : factor.times_wide(x));
    }
  }
}

}  // namespace sporeling
