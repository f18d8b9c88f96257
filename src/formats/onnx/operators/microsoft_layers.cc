
#include "formats/onnx/operator_table.h"
#include "ir/ops/reductions.h"

namespace sporeling::onnx {
namespace {

float epsilon_of(const Call& call) { return call.attributes().real("epsilon", 1e-12F); }

ValueId layer_norm(const Call& call, ValueId x, ValueId scale, ValueId shift) {
  return call.add_optional(call.mul(call.emit(Normalize{call.rank(x) - 1, epsilon_of(call)}, {x}), scale), shift);
}

ValueId skip_sum(Call& call, size_t bias) {
  const ValueId sum = call.add(call.add_optional(call.input(0), call.optional_input(bias)), call.input(1));
  call.set_output(3, sum);
  return sum;
}

void screen_skip(const FileNode& node) {
  require_support(!node.has_output(1) && !node.has_output(2), "the outputs of its statistics are not supported");
}

ValueId skip_layer_norm(Call& call) {
  return layer_norm(call, skip_sum(call, 4), call.input(2), call.optional_input(3));
}

ValueId skip_rms_norm(Call& call) {
  const ValueId x = skip_sum(call, 3);
  const ValueId mean = call.reduce(ReduceKind::kMean, call.mul(x, x), {call.rank(x) - 1});
  return call.mul(call.div(x, call.unary(UnaryKind::kSqrt, call.shifted(mean, epsilon_of(call)))), call.input(2));
}

/// The tables stay in their own type, and only the rows that are chosen are widened.
ValueId embed_layer_norm(Call& call) {
  const ValueId ids = call.input(0, 2);
  const auto rows = [&](size_t table, ValueId indices) {
    return call.widened(call.gather(call.input(table, 2), indices));
  };
  ValueId sum = call.add(rows(2, ids), rows(3, call.has_input(8) ? call.input(8) : call.positions(ids, 1)));
  if (call.has_input(1)) sum = call.add(sum, rows(4, call.input(1)));
  const ValueId mask = call.has_input(7) ? call.input(7, 2) : call.filled(call.shape_of(ids), DType::kI32, 0);
  call.set_output(1, call.squeeze(call.reduce(ReduceKind::kSum, mask, {1}), {1}));
  const DType dtype = call.dtype(call.input(2));
  call.set_output(2, call.narrowed(sum, dtype));
  return call.narrowed(layer_norm(call, sum, call.widened(call.input(5)), call.widened(call.input(6))), dtype);
}

template <UnaryKind kKind>
ValueId biased(Call& call) {
  return call.unary(kKind, call.add_optional(call.input(0), call.optional_input(1)));
}

ValueId quick_gelu(Call& call) {
  const ValueId x = call.input(0);
  return call.mul(x, call.unary(UnaryKind::kSigmoid, call.scaled(x, call.attributes().real("alpha", 1.702F))));
}

ValueId split_gelu(Call& call) {
  const ValueId x = call.add(call.input(0, 3), call.input(1));
  return call.mul(call.part(x, 2, 0, 2), call.unary(UnaryKind::kGelu, call.part(x, 2, 1, 2)));
}

ValueId fused_matmul(Call& call) {
  const Attributes& attributes = call.attributes();
  const auto operand = [&](size_t index, std::string_view moves_batch, std::string_view transposes) {
    ValueId x = call.input(index);
    if (attributes.flag(moves_batch)) x = call.move_axis(x, 0, -2);
    return attributes.flag(transposes) && call.rank(x) > 1 ? call.move_axis(x, -1, -2) : x;
  };
  return call.scaled(call.product(operand(0, "transBatchA", "transA"), operand(1, "transBatchB", "transB")),
                     attributes.real("alpha", 1));
}

constexpr Operator kOperators[] = {
    {"BiasGelu", 2, biased<UnaryKind::kGelu>},
    {"BiasSplitGelu", 2, split_gelu},
    {"EmbedLayerNormalization", 9, embed_layer_norm, "epsilon mask_index_type"},
    {"FastGelu", 2, biased<UnaryKind::kGeluTanh>},
    {"FusedMatMul", 2, fused_matmul, "alpha transA transB transBatchA transBatchB"},
    {"Gelu", 1, biased<UnaryKind::kGelu>},
    {"QuickGelu", 1, in_float32<quick_gelu>, "alpha"},
    {"SkipLayerNormalization", 5, skip_layer_norm, "epsilon", screen_skip},
    {"SkipSimplifiedLayerNormalization", 4, in_float32<skip_rms_norm>, "epsilon", screen_skip},
};

}  // namespace

std::span<const Operator> microsoft_layer_operators() { return kOperators; }

}  // namespace sporeling::onnx
