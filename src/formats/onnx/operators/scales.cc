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

ValueId round_into(const Composer& c, ValueId x, ValueId zero_point, DType to) {
  require(is_integer(to) && bits_of(to) <= 32, "cannot quantize to ", to);
  x = c.unary(UnaryKind::kRound, x);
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
  const ValueId ratio = call.div(call.cast(x, precision), spread_over(call, call.cast(call.input(1), precision), x));
  const ValueId zero_point = call.has_input(2) ? spread_over(call, call.input(2), x) : kNoValue;
  if (!is_float(to)) return round_into(call, call.widened(ratio), zero_point, to);
  const ValueId sum = call.has_input(2) ? call.add(ratio, call.cast(zero_point, precision)) : ratio;
  const auto largest = static_cast<float>(largest_finite(to));
  return call.cast(
      call.attributes().flag("saturate", true) ? call.unary(UnaryKind::kClamp, sum, -largest, largest) : sum, to);
}

ValueId dequantize_linear(Call& call) {
  const ValueId x = call.input(0);
  const ValueId scale = spread_over(call, call.widened(call.input(1)), x);
  const ValueId zero_point = call.has_input(2) ? spread_over(call, call.input(2), x) : call.scalar_like(x, 0);
  const DType own = call.dtype(call.input(1));
  return call.narrowed(call.emit(Dequantize{}, {x, scale, zero_point}),
                       named_type(call, "output_dtype", bits_of(own) > 8 ? own : DType::kF32));
}

ValueId centred(const Composer& c, ValueId x, ValueId zero_point, int axis) {
  require(is_integer(c.dtype(x)) || bits_of(c.dtype(x)) == 8, "expected quantized elements, not ", c.dtype(x));
  const DType wide = is_float(c.dtype(x)) ? DType::kF32 : DType::kI32;
  if (zero_point == kNoValue) return c.cast(x, wide);
  const bool is_list = c.rank(zero_point) == 1 && c.rank(x) > 1;
  return c.sub(c.cast(x, wide), c.cast(is_list ? c.along(zero_point, axis, c.rank(x)) : zero_point, wide));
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
  return {round_into(c, c.div(x, scale), zero_point, DType::kU8), scale, zero_point};
}

}  // namespace sporeling::onnx
