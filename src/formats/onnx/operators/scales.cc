#include "formats/onnx/operators/scales.h"

#include <cmath>

#include "base/small_floats.h"
#include "formats/onnx/tensors.h"
#include "ir/ops/quantization.h"

namespace sporeling::onnx {
namespace {

/// A scale or a zero point, for the whole of x, for each slice along an axis or for each block, to broadcast against x.
ValueId spread_over(const Call& call, ValueId parameter, ValueId x) {
  const int64_t block = call.attributes().integer("block_size", 0);
  if (block > 0) {
    const int axis = call.axis(1, call.rank(x));
    return call.gather(parameter, call.div(call.iota(call.extent(x, axis)), call.integer(block)), axis);
  }
  const bool is_single =
      call.rank(parameter) == 0 || (call.rank(parameter) == 1 && call.declared_extent(parameter, 0) == 1);
  return is_single ? call.as_scalar(parameter) : call.along(parameter, call.axis(1, call.rank(x)), call.rank(x));
}

DType named_type(const Call& call, std::string_view name, DType fallback) {
  const int64_t code = call.attributes().integer(name, 0);
  return code != 0 ? to_dtype(code) : fallback;
}

}  // namespace

ValueId round_into(const Composer& c, ValueId x, ValueId zero_point, DType to, ValueId scale) {
  require(is_integer(to) && bits_of(to) <= 32, "cannot quantize to ", to);
  if (c.dtype(x) == DType::kF32 && bits_of(to) <= 16 && (zero_point == kNoValue || c.dtype(zero_point) == to)) {
    return c.emit(Quantize{}, {x, scale != kNoValue ? scale : c.scalar_like(x, 1),
                               zero_point != kNoValue ? zero_point : c.builder().scalar(to, 0)});
  }
  x = c.unary(UnaryKind::kRound, c.widened(scale != kNoValue ? c.div(x, scale) : x));
  if (zero_point != kNoValue) x = c.add(x, c.cast(zero_point, c.dtype(x)));
  const float count = std::ldexp(1.0F, bits_of(to));
  const float low = is_signed_integer(to) ? -count / 2 : 0;
  return c.cast(c.unary(UnaryKind::kClamp, x, low, low + count - 1), to);
}

ValueId quantize_linear(Call& call) {
  const ValueId x = call.input(0);
  const DType to = call.has_input(2) ? call.dtype(call.input(2)) : named_type(call, "output_dtype", DType::kU8);
  require(named_type(call, "output_dtype", to) == to, "its output_dtype is not its zero point's type");
  const DType precision = named_type(call, "precision", DType::kF32);
  const ValueId scale = spread_over(call, call.cast(call.input(1), precision), x);
  const ValueId zero_point = call.has_input(2) ? spread_over(call, call.input(2), x) : kNoValue;
  if (!is_float(to)) return round_into(call, call.cast(x, precision), zero_point, to, scale);
  const ValueId ratio = call.div(call.cast(x, precision), scale);
  const ValueId sum = call.has_input(2) ? call.add(ratio, call.cast(zero_point, precision)) : ratio;
  const auto largest = static_cast<float>(largest_finite(to));
  return call.cast(
      call.attributes().flag("saturate", true) ? call.unary(UnaryKind::kClamp, sum, -largest, largest) : sum, to);
}

ValueId dequantize_linear(Call& call) {
  const ValueId x = call.input(0);
  require(!call.has_input(2) || call.dtype(call.input(2)) == call.dtype(x), "its zero point must be ", call.dtype(x));
  require(is_float(call.dtype(call.input(1))), "its scale must be a float");
  Dequantize op;
  if (const int64_t block = call.attributes().integer("block_size", 0); block > 1 && call.is_constant(x)) {
    const int axis = call.axis(1, call.rank(x));
    if (call.declared_extent(x, axis) % block == 0) op = {axis, block};
  }
  const auto spread = [&](ValueId parameter) { return op.block > 1 ? parameter : spread_over(call, parameter, x); };
  const ValueId scale = spread(call.widened(call.input(1)));
  const ValueId zero_point = call.has_input(2)
                                 ? spread(call.input(2))
                                 : call.unsqueeze(call.scalar_like(x, 0), Dims::iota(op.block > 1 ? call.rank(x) : 0));
  const DType own = call.dtype(call.input(1));
  return call.narrowed(call.emit(op, {x, scale, zero_point}),
                       named_type(call, "output_dtype", bits_of(own) > 8 ? own : DType::kF32));
}

ValueId centred(const Composer& c, ValueId x, ValueId zero_point, int axis) {
  require(is_integer(c.dtype(x)) || bits_of(c.dtype(x)) == 8, "expected quantized elements, not ", c.dtype(x));
  const ValueId one = c.builder().scalar(is_float(c.dtype(x)) ? DType::kF32 : DType::kI32, 1);
  if (zero_point == kNoValue) zero_point = c.scalar_like(x, 0);
  const bool is_list = c.rank(zero_point) == 1 && c.rank(x) > 1;
  return c.emit(Dequantize{}, {x, one, is_list ? c.along(zero_point, axis, c.rank(x)) : zero_point});
}

ValueId integer_product(const Composer& c, ValueId a, ValueId a_zero, ValueId b, ValueId b_zero) {
  return c.product(centred(c, a, a_zero, -2), centred(c, b, b_zero, -1));
}

Quantized quantize_dynamically(const Composer& c, ValueId x) {
  const ValueId zero = c.scalar_like(x, 0);
  const auto extreme = [&](ReduceKind kind) { return c.as_scalar(c.reduce(kind, x, Dims::iota(c.rank(x)))); };
  const ValueId low = c.min(extreme(ReduceKind::kMin), zero);
  const ValueId range = c.sub(c.max(extreme(ReduceKind::kMax), zero), low);
  const ValueId scale = c.select(c.equal(range, zero), c.scalar_like(x, 1), c.div(range, c.scalar_like(x, 255)));
  const ValueId zero_point = round_into(c, c.div(c.unary(UnaryKind::kNeg, low), scale), kNoValue, DType::kU8);
  return {round_into(c, x, zero_point, DType::kU8, scale), scale, zero_point};
}

}  // namespace sporeling::onnx
