#include <array>
#include <limits>

#include "formats/nesting.h"
#include "formats/onnx/operator_table.h"
#include "formats/onnx/operators/heads.h"
#include "formats/onnx/tensors.h"

namespace sporeling::onnx {
namespace {

/// A mask that is shorter than the keys hides the rest.
ValueId read_bias(const Call& call, ValueId queries, ValueId keys) {
  const DType dtype = call.dtype(queries);
  ValueId bias = kNoValue;
  if (call.has_input(3)) {
    const ValueId mask = call.input(3);
    bias = call.dtype(mask) == DType::kBool ? masked(call, kNoValue, mask, dtype) : call.cast(mask, dtype);
    bias = call.fitted(bias, call.rank(bias) - 1, call.extent(keys, 2), -std::numeric_limits<double>::infinity());
  }
  if (call.attributes().flag("is_causal")) {
    bias = masked(call, bias,
                  is_causal(call, queries, keys, call.has_input(4) ? call.extent(call.input(4), 2) : kNoValue), dtype);
  }
  if (!call.has_input(6)) return bias;
  return masked(call, bias, call.less(call.iota(call.extent(keys, 2)), call.along(call.input(6), 0, 4)), dtype);
}

ValueId attention(Call& call) {
  const Attributes& attributes = call.attributes();
  const bool is_merged = call.rank(call.input(0)) == 3;
  const auto heads = [&](size_t index) {
    if (!is_merged) return call.input(index, 4);
    return split_heads(call, call.input(index), attributes.integer(index == 0 ? "q_num_heads" : "kv_num_heads"));
  };
  const ValueId queries = heads(0);
  const ValueId keys = after_past(call, call.optional_input(4), heads(1));
  const ValueId values = after_past(call, call.optional_input(5), heads(2));
  call.set_output(1, keys);
  call.set_output(2, values);
  const ValueId products = attention_scores(call, queries, keys, attributes.real("scale", 0));
  const ValueId scores = soft_capped(call, products, attributes.real("softcap", 0));
  const ValueId bias = read_bias(call, queries, keys);
  if (call.node().has_output(3)) {
    const int64_t mode = attributes.integer("qk_matmul_output_mode", 0);
    require(mode >= 0 && mode <= 3, "its qk_matmul_output_mode is ", mode);
    const ValueId biased = call.add_optional(scores, bias);
    call.set_output(3, std::array{products, scores, biased, call.softmax(biased, 3)}[mode]);
  }
  const ValueId y = attend(call, queries, scores, bias, values);
  return is_merged ? merge_heads(call, y) : y;
}

ValueId rotary_embedding(Call& call) {
  const Attributes& attributes = call.attributes();
  const bool is_merged = call.rank(call.input(0)) == 3;
  const ValueId x = is_merged ? split_heads(call, call.input(0), attributes.integer("num_heads")) : call.input(0, 4);
  const int64_t width = attributes.integer("rotary_embedding_dim", 0);
  const ValueId pairs = call.div(width > 0 ? call.integers({width}) : call.extent(x, 3), call.integer(2));
  const auto table = [&](size_t index) {
    const ValueId rows = call.has_input(3) ? call.gather(call.input(index, 2), call.input(3, 2)) : call.input(index, 3);
    return call.gather(rows, call.iota(pairs), 2);
  };
  const ValueId y = rotate_pairs(call, x, table(1), table(2), attributes.flag("interleaved"));
  return is_merged ? merge_heads(call, y) : y;
}

struct UpdateRule {
  bool decays;
  bool corrects;
};

UpdateRule update_rule_of(const FileNode& node) {
  return choose<UpdateRule>(
      node.attributes, "update_rule",
      {{"gated_delta", {true, true}}, {"linear", {false, false}}, {"gated", {true, false}}, {"delta", {false, true}}});
}

/// The state is [batch, heads, key size, value size]. "chunk_size" is only a hint.
ValueId linear_attention(Call& call) {
  const Attributes& attributes = call.attributes();
  const UpdateRule rule = update_rule_of(call.node());
  const int64_t heads = attributes.integer("kv_num_heads");
  const ValueId queries = split_heads(call, call.input(0), attributes.integer("q_num_heads"));
  const ValueId keys = split_heads(call, call.input(1), heads);
  const ValueId values = split_heads(call, call.input(2), heads);
  const ValueId decays = rule.decays ? call.unary(UnaryKind::kExp, split_heads(call, call.input(4), heads)) : kNoValue;
  const ValueId rates = rule.corrects ? call.unsqueeze(call.move_axis(call.input(5, 3), 2, 1), {3}) : kNoValue;
  const ValueId first =
      call.has_input(3)
          ? call.input(3, 4)
          : call.filled(call.join({call.extents(keys, {0, 1, 3}), call.extent(values, 3)}), call.dtype(keys), 0);
  const auto body = [&](Nest& nest, std::span<const ValueId> inputs) {
    const Composer c(nest.builder());
    const auto row = [&](ValueId x) { return c.gather(nest.import(x), c.flat(inputs[0]), 2); };
    ValueId state = rule.decays ? c.mul(inputs[2], c.move_axis(row(decays), 3, 2)) : inputs[2];
    const ValueId change =
        rule.corrects ? c.mul(row(rates), c.sub(row(values), c.matmul(row(keys), state))) : row(values);
    state = c.add(state, c.mul(c.move_axis(row(keys), 3, 2), change));
    return std::vector{inputs[1], state, c.matmul(row(queries), share_heads(c, state, row(queries)))};
  };
  const std::vector<ValueId> results = compose_loop(call.builder(), call.extent(keys, 2), kNoValue, {&first, 1}, body);
  call.set_output(1, results[0]);
  const ValueId rows = call.reshape(results[1], call.join({call.extents(queries, {2, 0}),
                                                           call.mul(call.extent(queries, 1), call.extent(values, 3))}));
  const ValueId y = call.move_axis(rows, 0, 1);
  if (const double scale = attributes.real("scale", 0); scale != 0) return call.scaled(y, scale);
  return call.div(y, call.unary(UnaryKind::kSqrt, call.cast(call.extent(keys, 3), call.dtype(y))));
}

ValueId flex_attention(Call& call) {
  const ValueId queries = call.input(0, 4);
  const ValueId scores = attention_scores(call, queries, call.input(1), call.attributes().real("scale", 0));
  const DType precision = call.attributes().has("softmax_precision")
                              ? to_dtype(call.attributes().integer("softmax_precision"))
                              : call.dtype(scores);
  const auto modified = [&](std::string_view graph, ValueId x) {
    if (!call.attributes().has(graph)) return x;
    Nest nest(call.builder(), true);
    const std::vector<ValueId> outputs = call.read_graph(graph, nest, std::array{call.narrowed(x, precision)});
    require(outputs.size() == 1, "its ", graph, " must have one output");
    return call.cast(outputs[0], call.dtype(scores));
  };
  const ValueId probabilities = modified("prob_mod", call.softmax(modified("score_mod", scores), 3));
  return call.matmul(probabilities, share_heads(call, call.input(2, 4), queries));
}

constexpr Operator kPreviewOperators[] = {
    {"FlexAttention", 3, in_float32<flex_attention>, "prob_mod scale score_mod softmax_precision"},
};

// A softmax is never computed in less than float32, whatever its softmax_precision.
constexpr Operator kOperators[] = {
    {"Attention", 7, in_float32<attention>,
     "is_causal kv_num_heads q_num_heads qk_matmul_output_mode scale softcap softmax_precision"},
    {"LinearAttention", 6, in_float32<linear_attention>, "chunk_size kv_num_heads q_num_heads scale update_rule",
     screen_by<update_rule_of>},
    {"RotaryEmbedding", 4, rotary_embedding, "interleaved num_heads rotary_embedding_dim"},
};

}  // namespace

std::span<const Operator> preview_operators() { return kPreviewOperators; }

std::span<const Operator> attention_operators() { return kOperators; }

}  // namespace sporeling::onnx
