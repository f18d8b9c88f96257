#include <array>

#include "base/small_floats.h"
#include "formats/onnx/operator_table.h"
#include "formats/onnx/operators/scales.h"
#include "formats/onnx/operators/windows.h"

namespace sporeling::onnx {
namespace {

ValueId dynamic_quantize(Call& call) {
  const auto [elements, scale, zero_point] = quantize_dynamically(call, call.input(0));
  return call.set_outputs(std::array{elements, scale, zero_point});
}

ValueId matmul_integer(Call& call) {
  return integer_product(call, call.input(0), call.optional_input(2), call.input(1), call.optional_input(3));
}

ValueId conv_integer(Call& call) {
  return convolve(call, centred(call, call.input(0), call.optional_input(2), 1),
                  centred(call, call.input(1), call.optional_input(3), 0));
}

/// The last step of a QLinear operator, whose inputs 6 and 7 describe its result.
ValueId requantized(const Call& call, ValueId sums, ValueId scale) {
  const ValueId ratio = call.mul(call.cast(sums, DType::kF32), call.div(scale, call.as_scalar(call.input(6))));
  const DType to = call.dtype(call.input(7));
  if (!is_float(to)) return round_into(call, ratio, call.as_scalar(call.input(7)), to);
  const auto largest = static_cast<float>(largest_finite(to));
  return call.cast(call.unary(UnaryKind::kClamp, call.add(ratio, call.widened(call.input(7))), -largest, largest), to);
}

ValueId qlinear_matmul(Call& call) {
  const ValueId sums = integer_product(call, call.input(0), call.input(2), call.input(3), call.input(5));
  const ValueId of_rows =
      call.rank(call.input(1)) == 1 && call.rank(sums) > 1 ? call.unsqueeze(call.input(1), {1}) : call.input(1);
  return requantized(call, sums, call.mul(of_rows, call.input(4)));
}

ValueId qlinear_conv(Call& call) {
  ValueId sums =
      convolve(call, centred(call, call.input(0), call.input(2), 1), centred(call, call.input(3), call.input(5), 0));
  if (call.has_input(8)) sums = call.add(sums, call.per_channel(call.input(8), sums));
  return requantized(call, sums, call.along(call.mul(call.input(1), call.input(4)), 1, call.rank(sums)));
}

constexpr std::string_view kConvAttributes = "auto_pad dilations group kernel_shape pads strides";

constexpr Operator kOperators[] = {
    {"ConvInteger", 4, conv_integer, kConvAttributes, screen_by<padding_of>},
    {"DequantizeLinear", 3, dequantize_linear, "axis block_size output_dtype"},
    {"DynamicQuantizeLinear", 1, dynamic_quantize},
    {"MatMulInteger", 4, matmul_integer},
    {"QLinearConv", 9, qlinear_conv, kConvAttributes, screen_by<padding_of>},
    {"QLinearMatMul", 8, in_float32<qlinear_matmul>},
    {"QuantizeLinear", 3, quantize_linear, "axis block_size output_dtype precision saturate"},
};

}  // namespace

std::span<const Operator> quantization_operators() { return kOperators; }

}  // namespace sporeling::onnx
