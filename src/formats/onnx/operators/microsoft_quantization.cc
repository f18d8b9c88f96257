
#include "base/integers.h"
#include "formats/onnx/operator_table.h"
#include "formats/onnx/operators/scales.h"
#include "formats/onnx/operators/windows.h"
#include "ir/elements.h"
#include "ir/ops/quantization.h"
#include "ir/undecided.h"

namespace sporeling::onnx {
namespace {

/// Input `first` as real numbers, by the scale and the optional zero point that follow it.
ValueId real_input(const Call& call, size_t first) {
  const ValueId x = call.input(first);
  const ValueId zero_point = call.has_input(first + 2) ? call.as_scalar(call.input(first + 2)) : call.scalar_like(x, 0);
  return call.emit(Dequantize{}, {x, call.as_scalar(call.input(first + 1)), zero_point});
}

/// By input `scale` and the optional zero point after it.
ValueId quantized(const Call& call, ValueId y, size_t scale, DType to) {
  const ValueId zero_point = call.has_input(scale + 1) ? call.as_scalar(call.input(scale + 1)) : kNoValue;
  return round_into(call, y, zero_point, to, call.as_scalar(call.input(scale)));
}

template <BinaryKind kKind>
ValueId qlinear_binary(Call& call) {
  return quantized(call, call.binary(kKind, real_input(call, 0), real_input(call, 3)), 6, call.dtype(call.input(0)));
}

template <ValueId (*kFunction)(const Call& call, ValueId x)>
ValueId qlinear(Call& call) {
  const bool is_channels_last = call.attributes().flag("channels_last");
  const ValueId x = real_input(call, 0);
  const ValueId y =
      is_channels_last ? call.move_axis(kFunction(call, call.move_axis(x, -1, 1)), 1, -1) : kFunction(call, x);
  return quantized(call, y, 3, call.dtype(call.input(0)));
}

ValueId sigmoid(const Call& call, ValueId x) { return call.unary(UnaryKind::kSigmoid, x); }

ValueId leaky_relu(const Call& call, ValueId x) {
  return call.unary(UnaryKind::kLeakyRelu, x, call.attributes().real("alpha", 0.01F));
}

ValueId global_mean(const Call& call, ValueId x) {
  return call.reduce(ReduceKind::kMean, x, axis_range(2, call.rank(x)));
}

ValueId softmax(const Call& call, ValueId x) {
  const int axis = call.axis(-1, call.rank(x));
  if (call.attributes().integer("opset") >= 13) return call.softmax(x, axis);
  return call.reshape(call.softmax(call.flatten(x, axis), 1), call.shape_of(x));
}

ValueId qlinear_concat(Call& call) {
  std::vector<ValueId> parts;
  for (size_t first = 2; first < call.node().inputs.size(); first += 3) parts.push_back(real_input(call, first));
  return quantized(call, call.concatenate(parts, call.axis(0, call.rank(call.input(2)))), 0, call.dtype(call.input(1)));
}

ValueId qgemm(Call& call) {
  const Attributes& attributes = call.attributes();
  const auto matrix = [&](size_t index, std::string_view transposes) {
    return attributes.flag(transposes) ? call.transpose(call.input(index, 2), {1, 0}) : call.input(index, 2);
  };
  const ValueId sums =
      call.add_optional(integer_product(call, matrix(0, "transA"), call.input(2), matrix(3, "transB"), call.input(5)),
                        call.optional_input(6));
  const ValueId scale = call.scaled(call.mul(call.input(1), call.input(4)), attributes.real("alpha", 1));
  if (!call.has_input(7)) return call.mul(call.cast(sums, DType::kF32), scale);
  return round_into(call, call.mul(call.cast(sums, DType::kF32), call.div(scale, call.input(7))), call.input(8),
                    call.dtype(call.input(8)));
}

ValueId real_product(const Call& call, const Quantized& a, const Quantized& b, size_t bias) {
  const ValueId sums = integer_product(call, a.elements, a.zero_point, b.elements, b.zero_point);
  return call.add_optional(call.mul(call.cast(sums, call.dtype(b.scale)), call.mul(a.scale, b.scale)),
                           call.optional_input(bias));
}

ValueId matmul_to_float(Call& call) {
  return real_product(call, {call.input(0), call.input(2), call.optional_input(4)},
                      {call.input(1), call.input(3), call.optional_input(5)}, 6);
}

ValueId dynamic_matmul(Call& call) {
  return real_product(call, quantize_dynamically(call, call.input(0)),
                      {call.input(1), call.input(2), call.optional_input(3)}, 4);
}

DType packed_type(const FileNode& node) {
  const int64_t bits = node.attributes.integer("bits", 4);
  require_support(bits == 2 || bits == 4 || bits == 8, "weights of ", bits, " bits are not supported");
  require_support(node.inputs.size() <= 4 || node.inputs[4].empty(), "the input g_idx is not supported");
  return bits == 2 ? DType::kU2 : bits == 4 ? DType::kU4 : DType::kU8;
}

/// The bytes of `packed` as `rows` rows of small integers.
ValueId unpacked(const Call& call, ValueId packed, int64_t rows, DType dtype) {
  require(call.dtype(packed) == DType::kU8, "its packed weights must be uint8, not ", call.dtype(packed));
  if (!call.is_constant(packed)) throw Undecided(packed);
  const Tensor bytes = call.elements(packed);
  const TensorType type = {dtype, {rows, bytes.count() * 8 / bits_of(dtype) / rows}};
  const auto elements = std::make_shared<Constant>(unpack_bits(type, bytes.elements<const std::byte>()));
  // The file's own form can be made again, and so need not be kept.
  call.builder()[packed].value->replace([elements, own = bytes.type()] {
    return Tensor::copy_of(own, pack_bits(elements->tensor(), bits_of(elements->type().dtype)).data());
  });
  return call.builder().constant(elements);
}

/// The products are in float32, so any accuracy_level is met.
ValueId matmul_n_bits(Call& call) {
  const Attributes& attributes = call.attributes();
  const DType dtype = packed_type(call.node());
  const int64_t columns = attributes.integer("N");
  const int64_t depth = attributes.integer("K");
  const int64_t block = attributes.integer("block_size");
  require(columns > 0 && depth > 0 && block > 0, "its N, K and block_size must be positive");
  const int64_t blocks = ceil_div(depth, block);
  const ValueId elements = unpacked(call, call.input(1), columns, dtype);
  require(call.declared_extent(elements, 1) == checked_mul(blocks, block), "its weights do not fill its blocks");
  const ValueId scales = call.regroup(call.input(2), {columns, blocks});
  ValueId zeros = call.unsqueeze(call.scalar_like(elements, 1 << (bits_of(dtype) - 1)), {0, 1});
  if (call.has_input(3)) {
    zeros = is_float(call.dtype(call.input(3)))
                ? call.regroup(call.input(3), {columns, blocks})
                : call.slice(unpacked(call, call.input(3), columns, dtype), 1, 0, blocks);
  }
  ValueId weights = call.emit(Dequantize{1, block}, {elements, scales, zeros});
  if (depth % block != 0) weights = call.slice(weights, 1, 0, depth);
  const ValueId y = call.squeeze(call.matmul_transposed(call.unsqueeze(call.input(0), {0}), weights), {0});
  return call.add_optional(y, call.optional_input(5));
}

constexpr Operator kOperators[] = {
    {"DequantizeLinear", 3, dequantize_linear, "axis"},
    {"DynamicQuantizeMatMul", 5, dynamic_matmul},
    {"MatMulIntegerToFloat", 7, in_float32<matmul_to_float>},
    {"MatMulNBits", 6, in_float32<matmul_n_bits>, "K N accuracy_level bits block_size", screen_by<packed_type>},
    {"QGemm", 9, qgemm, "alpha transA transB"},
    {"QLinearAdd", 8, qlinear_binary<BinaryKind::kAdd>},
    {"QLinearAveragePool", 5, qlinear<average_pool>,
     "auto_pad ceil_mode channels_last count_include_pad kernel_shape pads strides", screen_by<padding_of>},
    {"QLinearConcat", kAnyCount, qlinear_concat, "axis"},
    {"QLinearGlobalAveragePool", 5, qlinear<global_mean>, "channels_last"},
    {"QLinearLeakyRelu", 5, qlinear<leaky_relu>, "alpha"},
    {"QLinearMul", 8, qlinear_binary<BinaryKind::kMul>},
    {"QLinearSigmoid", 5, qlinear<sigmoid>},
    {"QLinearSoftmax", 5, qlinear<softmax>, "axis opset"},
    {"QuantizeLinear", 3, quantize_linear, "axis"},
};

}  // namespace

std::span<const Operator> microsoft_quantization_operators() { return kOperators; }

}  // namespace sporeling::onnx
