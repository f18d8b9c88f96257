#include "formats/ms/quantized.h"

#include <algorithm>

#include "formats/layers.h"
#include "formats/ms/operator_table.h"
#include "ir/ops/quantization.h"

namespace sporeling::ms {
namespace {

bool are_zeros(const std::vector<double>& values) { return std::ranges::count(values, 0) == std::ssize(values); }

int axis_by_operator(const Call& call, size_t input) {
  const int release = call.dialect().release;
  const std::string_view name = call.node().op->name;
  const int rank = call.rank(call.input(input));
  if (name == "MatMulFusion" && input < 2) {
    const bool is_last = call.options().flag(input == 0 ? "transpose_a" : "transpose_b") == (input == 0);
    return release < 106 ? (is_last ? 1 : 0) : rank - (is_last ? 1 : 2);
  }
  if (name == "Conv2dTransposeFusion" && release >= 108) return call.options().integer("group") > 1 ? 0 : rank - 1;
  if (name == "Gather" && release >= 106) return checked_axis(call.known_integer(call.input(2)), rank);
  return 0;
}

}  // namespace

ValueId dequantize(const Composer& c, ValueId x, const TensorInfo& info, int axis) {
  require(!info.scales.empty(), "the tensor '", info.name, "' has no scale");
  const auto spread = [&](const std::vector<double>& values, DType dtype) {
    return values.size() == 1 ? c.builder().scalar(dtype, values[0]) : c.along(c.list(dtype, values), axis, c.rank(x));
  };
  const UnaryFunction range = range_of(c.dtype(x));
  const bool fit =
      std::ranges::all_of(info.zero_points, [&](double each) { return each >= range.alpha && each <= range.beta; });
  const ValueId scales = spread(info.scales, DType::kF32);
  const ValueId y = fit ? c.emit(Dequantize{}, {x, scales, spread(info.zero_points, c.dtype(x))})
                        : c.mul(c.sub(c.cast(x, DType::kF32), spread(info.zero_points, DType::kF32)), scales);
  return are_zeros(info.shifts) ? y : c.add(y, spread(info.shifts, DType::kF32));
}

ValueId quantize(const Composer& c, ValueId x, const TensorInfo& info, DType to) {
  require_support(info.scales.size() == 1, "the tensor '", info.name, "' must have one scale, not ",
                  info.scales.size());
  const UnaryFunction range = range_of(to);
  if (bits_of(to) <= 16 && c.dtype(x) == DType::kF32 && info.zero_points[0] >= range.alpha &&
      info.zero_points[0] <= range.beta) {
    return c.emit(Quantize{.rounds_away = true},
                  {x, c.scalar_like(x, info.scales[0]), c.builder().scalar(to, info.zero_points[0])});
  }
  const ValueId steps = round_half_away(c, c.div(x, c.scalar_like(x, info.scales[0])));
  return c.cast(c.unary(range.kind, c.shifted(steps, info.zero_points[0]), range.alpha, range.beta), to);
}

int scaled_axis(const Call& call, size_t input) {
  const auto channels = std::ssize(call.input_info(input).scales);
  if (channels == 1) return 0;
  const ValueId x = call.input(input);
  const int axis = axis_by_operator(call, input);
  if (axis >= 0 && axis < call.rank(x) && call.declared_extent(x, axis) == channels) return axis;
  fail(Fault::kInvalidModel, "the tensor '", call.input_info(input).name, "' is ", call.builder().type(x), ", and has ",
       channels, " scales");
}

}  // namespace sporeling::ms
