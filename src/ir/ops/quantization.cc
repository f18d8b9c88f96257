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

struct Factor : FixedPoint {
  using FixedPoint::FixedPoint;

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
};

Dims strides_for(const Tensor& operand, const Tensor& result) {
  return repeating_strides(operand.shape(), result.shape().rank());
}

Shape broadcast_all(Operands operands) {
  return broadcast_shapes(operands[0].shape, broadcast_shapes(operands[1].shape, operands[2].shape));
}

/// Sets each element of `result` to `function(x, scale, zero point)`.
template <typename Function>
void map_scaled(Tensors operands, const Tensor& result, const Function& function) {
  const auto strides = [&](int operand) { return strides_for(operands[operand], result); };
  std::array<Block<double>, 3> blocks;
  std::array<std::span<double>, 3> runs;
  for (Walk walk(result.shape(), {strides(0), strides(1), strides(2)}, kBlockLength); !walk.done(); walk.next()) {
    for (int i = 0; i < 3; ++i)
      load_run(operands[i], walk.offset(i), walk.stride(i), runs[i] = blocks[i].up_to(walk.length()));
    for (size_t i = 0; i < runs[0].size(); ++i) runs[0][i] = function(runs[0][i], runs[1][i], runs[2][i]);
    store_run(result, walk.position(), 1, runs[0]);
  }
}

/// With `axis` split into blocks and their elements.
Tensor in_blocks(const Tensor& tensor, int axis, int64_t block) {
  Shape shape = tensor.shape();
  shape[axis] /= block;
  shape.insert(axis + 1, block);
  return tensor.reshaped(shape);
}

}  // namespace

FixedPoint::FixedPoint(double real) {
  if (!std::isfinite(real)) return;
  multiplier = std::llround(std::ldexp(std::frexp(real, &shift), 31));
  if (multiplier == int64_t{1} << 31) {
    multiplier /= 2;
    ++shift;
  }
  if (shift < -31) multiplier = 0;
  shift = std::clamp(shift, -31, 30);
}

TensorType Dequantize::infer(Operands operands) const {
  check_count(operands, 3);
  for (const Operand& operand : operands) check_number(operand);
  if (block == 1) return {operands[1].dtype, broadcast_all(operands)};
  const Shape& x = operands[0].shape;
  check_axis(axis, x);
  require(block > 1 && x[axis] % block == 0 && x.rank() < kMaxRank, "cannot cut ", x, " into blocks of ", block);
  for (const Operand& operand : operands.subspan(1)) {
    check_rank(operand, x.rank(), "scale or zero point");
    for (int i = 0; i < x.rank(); ++i) {
      require(operand.shape[i] == 1 || may_equal(operand.shape[i], i == axis ? x[i] / block : x[i]), "scales of ",
              operand.shape, " do not suit ", x, " in blocks of ", block);
    }
  }
  return {operands[1].dtype, x};
}

void Dequantize::evaluate(Tensors operands, const Tensor& result) const {
  if (block == 1)
    return map_scaled(operands, result, [](double x, double scale, double zero) { return (x - zero) * scale; });
  Dequantize().evaluate(
      std::array{in_blocks(operands[0], axis, block), in_blocks(operands[1], axis, 1), in_blocks(operands[2], axis, 1)},
      in_blocks(result, axis, block));
}

TensorType Quantize::infer(Operands operands) {
  check_count(operands, 3);
  check_number(operands[0]);
  check_same_dtype(operands[0], operands[1]);
  const DType to = operands[2].dtype;
  require(is_integer(to) && bits_of(to) <= 16, "cannot quantize to ", to);
  return {to, broadcast_all(operands)};
}

void Quantize::evaluate(Tensors operands, const Tensor& result) const {
  const IntegerRange range(result.dtype());
  map_scaled(operands, result, [&](double x, double scale, double zero) {
    const auto ratio = static_cast<float>(x / scale);
    const double step = (rounds_away ? std::round(ratio) : std::rint(ratio)) + zero;
    return std::fmin(std::fmax(step, static_cast<double>(range.low)), static_cast<double>(range.high));
  });
}

TensorType LookUp::infer(Operands operands) {
  check_count(operands, 2);
  require(is_byte(operands[0].dtype) && is_byte(operands[1].dtype), "expected bytes, not ", operands[0]);
  check_shape(operands[1], {256}, "table");
  return {operands[1].dtype, operands[0].shape};
}

void LookUp::evaluate(Tensors operands, const Tensor& result) {
  std::ranges::transform(operands[0].elements<uint8_t>(), result.bytes(),
                         [table = operands[1].bytes()](uint8_t x) { return table[x]; });
}

TensorType RoundToBytes::infer(Operands operands) {
  check_count(operands, 1);
  require(operands[0].dtype == DType::kF32 && !operands[0].shape.empty(), "expected float32 rows, not ", operands[0]);
  return {DType::kF32, operands[0].shape};
}

void RoundToBytes::evaluate(Tensors operands, const Tensor& result) const {
  const int64_t length = by_row ? result.shape().back() : result.count();
  for (int64_t first = 0; first < result.count(); first += length) {
    const std::span<const float> row = operands[0].elements<const float>().subspan(first, length);
    const float low = std::min(std::ranges::min(row), 0.0F);
    const float range = std::max(std::ranges::max(row), 0.0F) - low;
    const float scale = range > 0 ? range / 255 : 1;
    const float zero = std::rint(-low / scale);
    std::ranges::transform(row, &result.elements<float>()[first],
                           [&](float x) { return std::clamp(std::rint(x / scale), -zero, 255 - zero) * scale; });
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
