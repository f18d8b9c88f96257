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
  return c.emit(Quantize{.rounds_away = true},
                {c.cast(x, DType::kF32), spread_over(c, x, info, info.scales, DType::kF32),
                 spread_over(c, x, info, info.zero_points, info.dtype)});
}

ValueId centred(const Call& call, size_t index, DType dtype, double factor) {
  const TensorInfo& info = call.input_info(index);
  const ValueId x = call.input(index);
  require(is_integer(call.dtype(x)), "its input number ", index + 1, " must be quantized too");
  const ValueId zero_point =
      info.zero_points.empty() ? call.scalar_like(x, 0) : spread_over(call, x, info, info.zero_points, call.dtype(x));
  return call.emit(Dequantize{}, {x, call.builder().scalar(dtype, factor), zero_point});
}

ValueId rescaled(const Composer& c, ValueId x, double factor) {
  return c.emit(Rescale{}, {x, c.builder().scalar(DType::kF64, factor)});
}

ValueId saturated(const Call& call, ValueId x, bool adds_zero_point) {
  const TensorInfo& info = call.output_info();
  const double zero_point = adds_zero_point ? info.zero_point() : 0;
  if (const std::optional<UnaryFunction> activation = activation_of(call.options().integer("activation"))) {
    require_support(activation->kind == UnaryKind::kClamp, "a quantized layer with a fused tanh is not supported");
    const auto step_of = [&](float real) {
      return std::clamp(std::round(real / static_cast<float>(info.scale())), -0x1p24F, 0x1p24F) +
             static_cast<float>(info.zero_point() - zero_point);
    };
    x = call.unary(UnaryKind::kClamp, x, step_of(activation->alpha), step_of(activation->beta));
  }
  if (bits_of(info.dtype) > 16) return call.cast(call.shifted(x, zero_point), info.dtype);
  return call.emit(Quantize{.rounds_away = true},
                   {x, call.scalar_like(x, 1), call.builder().scalar(info.dtype, zero_point)});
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
