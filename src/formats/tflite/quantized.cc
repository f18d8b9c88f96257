#include "formats/tflite/quantized.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "ir/ops/quantization.h"

namespace sporeling::tflite {
namespace {

/// The scales or the zero points, to broadcast against x.
template <typename T>
ValueId spread_over(const Composer& c, ValueId x, const TensorInfo& info, const std::vector<T>& values, DType dtype) {
  require(!values.empty(), "the tensor '", info.name, "' has no scale");
  if (std::adjacent_find(values.begin(), values.end(), std::not_equal_to()) == values.end()) {
    return c.builder().scalar(dtype, static_cast<double>(values[0]));
  }
  return c.along(c.list(dtype, std::vector<double>(values.begin(), values.end())), info.scaled_axis, c.rank(x));
}

}  // namespace

ValueId dequantize(const Composer& c, ValueId x, const TensorInfo& info) {
  return c.emit(Dequantize{}, {x, spread_over(c, x, info, info.scales, DType::kF32),
                               spread_over(c, x, info, info.zero_points, c.dtype(x))});
}

ValueId quantize(const Composer& c, ValueId x, const TensorInfo& info) {
  const ValueId steps =
      round_half_away(c, c.div(c.cast(x, DType::kF32), spread_over(c, x, info, info.scales, DType::kF32)));
  const UnaryFunction range = range_of(info.dtype);
  const ValueId moved = c.add(steps, spread_over(c, x, info, info.zero_points, DType::kF32));
  return c.cast(c.unary(range.kind, moved, range.alpha, range.beta), info.dtype);
}

ValueId centred(const Call& call, size_t index, DType dtype) {
  const TensorInfo& info = call.input_info(index);
  require(is_integer(call.dtype(call.input(index))), "its input number ", index + 1, " must be quantized too");
  const ValueId x = call.cast(call.input(index), dtype);
  const bool has_none =
      std::all_of(info.zero_points.begin(), info.zero_points.end(), [](int64_t each) { return each == 0; });
  return has_none ? x : call.sub(x, spread_over(call, x, info, info.zero_points, dtype));
}

ValueId rescaled(const Composer& c, ValueId x, double factor) {
  return c.emit(Rescale{}, {x, c.builder().scalar(DType::kF64, factor)});
}

ValueId saturated(const Call& call, ValueId x, bool adds_zero_point) {
  const TensorInfo& info = call.output_info();
  UnaryFunction range = range_of(info.dtype);
  if (const std::optional<UnaryFunction> activation = activation_of(call.options().integer("activation"))) {
    require_support(activation->kind == UnaryKind::kClamp, "a quantized layer with a fused tanh is not supported");
    const auto step_of = [&](float real) {
      return std::round(real / static_cast<float>(info.scale())) + static_cast<float>(info.zero_point());
    };
    range.alpha = std::max(range.alpha, step_of(activation->alpha));
    range.beta = std::min(range.beta, step_of(activation->beta));
  }
  return call.cast(
      call.unary(range.kind, call.shifted(x, adds_zero_point ? info.zero_point() : 0), range.alpha, range.beta),
      info.dtype);
}

Products::Products(const Call& call, size_t data, size_t weights, size_t bias) : call_(call) {
  const TensorInfo& info = call.input_info(data);
  if (!info.is_quantized()) {
    data_ = call.input(data);
    weights_ = call.cast(call.real_input(weights), call.dtype(data_));
    if (call.has_input(bias)) bias_ = call.cast(call.real_input(bias), call.dtype(data_));
    return;
  }
  const bool is_wide = call.has_input(bias) ? call.dtype(call.input(bias)) == DType::kI64 : info.dtype == DType::kI16;
  const DType dtype = is_wide ? DType::kI64 : DType::kI32;
  data_ = centred(call, data, dtype);
  weights_ = centred(call, weights, dtype);
  if (call.has_input(bias)) bias_ = call.cast(call.input(bias), dtype);
  for (const float scale : call.input_info(weights).scales) {
    // The kernels for uint8 round the first product to float32.
    const double product = info.dtype == DType::kU8 ? static_cast<float>(info.scale()) * scale : info.scale() * scale;
    factors_.push_back(product / call.output_info().scale());
  }
  require(!factors_.empty(), "its weights have no scale");
}

ValueId Products::finish(ValueId sums, int axis) const {
  const Call& c = call_;
  if (bias_ != kNoValue) sums = c.add(sums, c.along(c.flat(bias_), axis, c.rank(sums)));
  if (factors_.empty()) return c.activated(sums);
  return saturated(c, c.emit(Rescale{}, {sums, c.along(c.list(DType::kF64, factors_), axis, c.rank(sums))}));
}

}  // namespace sporeling::tflite
