#include <array>

#include "formats/onnx/operator_table.h"
#include "formats/onnx/operators/heads.h"
#include "formats/onnx/operators/windows.h"
#include "ir/ops/gather.h"

namespace sporeling::onnx {
namespace {

/// Refuses the attributes among `names` that are set, and the outputs from `first_output` on.
void refuse(const FileNode& node, std::initializer_list<std::string_view> names, size_t first_output) {
  for (const std::string_view name : names)
    require_support(node.attributes.integer(name, 0) <= 0, "the attribute '", name, "' is not supported");
  for (size_t i = first_output; i < node.outputs.size(); ++i)
    require_support(!node.has_output(i), "its output number ", i + 1, " is not supported");
}

/// Whether each key is seen: from a flag for each, for each query or not, or from each sequence's end and perhaps
/// start.
ValueId seen_keys(const Call& call, ValueId mask, ValueId keys) {
  require_support(call.rank(mask) >= 1 && call.rank(mask) <= 3, "a mask of ", call.rank(mask),
                  " axes is not supported");
  if (call.rank(mask) > 1)
    return call.unsqueeze(call.less(call.scalar_like(mask, 0), mask), call.rank(mask) == 2 ? Dims{1, 2} : Dims{1});
  const ValueId batch = call.extent(keys, 0);
  const ValueId bounds = call.fitted(call.cast(mask, DType::kI64), 0, call.scaled(batch, 2));
  const ValueId positions = call.iota(call.extent(keys, 2));
  return call.both(call.less(positions, call.along(call.part(bounds, 0, 0, 2), 0, 4)),
                   call.at_most(call.along(call.part(bounds, 0, 1, 2), 0, 4), positions));
}

/// The keys and values include the past ones.
ValueId attend_with_masks(const Call& call, const std::array<ValueId, 3>& heads, ValueId mask, ValueId bias) {
  const auto [queries, keys, values] = heads;
  const Attributes& attributes = call.attributes();
  if (mask != kNoValue) {
    const ValueId penalty = call.scalar_like(queries, attributes.real("mask_filter_value", -10000));
    bias = call.add_optional(call.select(seen_keys(call, mask, keys), call.scalar_like(queries, 0), penalty), bias);
  }
  if (attributes.flag("unidirectional")) {
    bias = masked(call, bias, is_causal(call, queries, keys, call.sub(call.extent(keys, 2), call.extent(queries, 2))),
                  call.dtype(queries));
  }
  return merge_heads(
      call, attend(call, queries, attention_scores(call, queries, keys, attributes.real("scale", 0)), bias, values));
}

ValueId attention(Call& call) {
  const Attributes& attributes = call.attributes();
  const ValueId joined = call.add_optional(call.matmul(call.input(0, 3), call.input(1, 2)), call.optional_input(2));
  const std::vector<int64_t> sizes = entries(attributes, "qkv_hidden_sizes", 3, 0);
  std::array<ValueId, 3> heads{};
  ValueId start = call.integers({0});
  for (int i = 0; i < 3; ++i) {
    const ValueId end = call.add(
        start, sizes[i] > 0 ? call.integers({sizes[i]}) : call.div(call.extent(call.input(1), 1), call.integer(3)));
    heads[i] = split_heads(call, call.slice_between(joined, 2, start, end), attributes.integer("num_heads"));
    if (i > 0 && call.has_input(4)) heads[i] = after_past(call, call.at(call.input(4, 5), 0, i - 1), heads[i]);
    start = end;
  }
  if (call.node().has_output(1)) call.set_output(1, call.stack({heads[1], heads[2]}, 0));
  return attend_with_masks(call, heads, call.optional_input(3), call.optional_input(5));
}

ValueId multi_head_attention(Call& call) {
  const int64_t count = call.attributes().integer("num_heads");
  std::array<ValueId, 3> heads{};
  ValueId start = call.integers({0});
  for (int i = 0; i < 3; ++i) {
    const bool is_packed = !call.has_input(i);  // It then lies in the last input that is given, after that one's own.
    const int source = !is_packed ? i : call.has_input(1) ? 1 : 0;
    ValueId x = call.input(source);
    if (call.rank(x) == 5) x = call.regroup(call.at(x, 3, i - source), {0, 0, -1});
    if (call.rank(x) == 3 && call.has_input(3)) {
      const ValueId end = call.add(start, call.extent(x, 2));
      x = call.add(x, call.slice_between(call.input(3, 1), 0, start, end));
      start = end;
    }
    heads[i] = i > 0 && call.rank(x) == 4 ? x : split_heads(call, x, count);
    if (i > 0) call.set_output(i, heads[i] = after_past(call, call.optional_input(5 + i), heads[i]));
  }
  return attend_with_masks(call, heads, call.optional_input(4), call.optional_input(5));
}

/// A cache with room for `room` positions: the first `kept` of each sequence's past, then `fresh`, then zeros.
ValueId updated_cache(const Call& call, ValueId past, ValueId fresh, ValueId kept, ValueId room) {
  const ValueId both = after_past(call, past, fresh);
  const ValueId end = call.extent(both, 2);
  const ValueId places = call.along(call.iota(room), 2, 4);
  const ValueId among_fresh = call.add(call.sub(places, kept), call.sub(end, call.extent(fresh, 2)));
  const ValueId sources = call.select(call.less(places, kept), places, call.min(among_fresh, end));
  const ValueId indices = call.broadcast(sources, call.join({call.extents(fresh, {0, 1}), room, call.integers({1})}));
  return call.emit(GatherParts{2}, {call.fitted(both, 2, call.shifted(end, 1)), indices});
}

ValueId group_query_attention(Call& call) {
  const Attributes& attributes = call.attributes();
  const int64_t count = attributes.integer("num_heads");
  const int64_t shared = attributes.integer("kv_num_heads");
  require(count > 0 && shared > 0 && count < INT32_MAX && count % shared == 0, "it has ", count, " heads for ", shared,
          " shared ones");
  std::array<ValueId, 3> heads{};
  for (int i = 0; i < 3; ++i) {
    const int64_t first = i == 0 ? 0 : count + (i - 1) * shared;
    heads[i] = call.has_input(1)
                   ? split_heads(call, call.input(i), i == 0 ? count : shared)
                   : call.slice(split_heads(call, call.input(0), count + 2 * shared), 1, first, count + i * shared);
  }
  const ValueId fresh = call.extent(heads[0], 2);
  const ValueId total = call.cast(call.flat(call.input(6)), DType::kI64);
  const ValueId lengths = call.along(call.shifted(call.cast(call.flat(call.input(5)), DType::kI64), 1), 0, 4);
  const ValueId kept = call.select(call.equal(fresh, total), call.integer(0), call.sub(lengths, fresh));
  const ValueId positions = call.add(call.positions(heads[0], 2), kept);
  for (int i = 0; i < 2 && attributes.flag("do_rotary"); ++i) {
    const ValueId rows = call.has_input(9) ? call.input(9, 2) : call.squeeze(positions, {1, 3});
    heads[i] = rotate_pairs(call, heads[i], call.gather(call.input(7, 2), rows), call.gather(call.input(8, 2), rows),
                            attributes.flag("rotary_interleaved"));
  }
  const ValueId room = call.has_input(3) ? call.max(total, call.extent(call.input(3), 2)) : total;
  for (int i = 1; i < 3; ++i) {
    const ValueId cache = updated_cache(call, call.optional_input(2 + i), heads[i], kept, room);
    call.set_output(i, cache);
    heads[i] = call.slice_between(cache, 2, call.integers({0}), total);
  }
  const auto [queries, keys, values] = heads;
  const ValueId places = call.iota(total);
  ValueId is_seen = call.both(call.at_most(places, positions), call.less(places, lengths));
  if (const int64_t window = attributes.integer("local_window_size", -1); window >= 0) {
    is_seen = call.both(
        is_seen, call.less(call.sub(call.min(positions, call.shifted(lengths, -1)), places), call.integer(window)));
  }
  const ValueId scores = soft_capped(call, attention_scores(call, queries, keys, attributes.real("scale", 0)),
                                     attributes.real("softcap", 0));
  return merge_heads(
      call, attend(call, queries, scores, masked(call, call.optional_input(10), is_seen, call.dtype(queries)), values));
}

ValueId rotary_embedding(Call& call) {
  const Attributes& attributes = call.attributes();
  const bool is_merged = call.rank(call.input(0)) == 3;
  ValueId x = call.input(0);
  if (is_merged && attributes.integer("num_heads", 0) > 0) {
    x = split_heads(call, x, attributes.integer("num_heads"));
  } else if (is_merged) {
    const ValueId size = call.scaled(call.extent(call.input(2, 2), 1), 2);
    x = call.move_axis(call.reshape(x, call.join({call.extents(x, {0, 1}), call.div(call.extent(x, 2), size), size})),
                       2, 1);
  }
  ValueId rows = call.input(1);
  // One number is the first position of them all.
  if (call.rank(rows) < 2) rows = call.unsqueeze(call.add(call.iota(call.extent(x, 2)), call.as_scalar(rows)), {0});
  const int64_t width = attributes.integer("rotary_embedding_dim", 0);
  const auto table = [&](size_t index) {
    return call.slice(call.gather(call.input(index, 2), rows), 2, 0, width > 0 ? width / 2 : INT64_MAX);
  };
  const ValueId y = rotate_pairs(call, x, table(2), table(3), attributes.flag("interleaved"));
  return is_merged ? merge_heads(call, y) : y;
}

void screen_rotary(const FileNode& node) {
  refuse(node, {"is_packed_batching"}, 1);
  require_support(node.attributes.real("scale", 1) == 1, "the attribute 'scale' is not supported");
}

constexpr Operator kOperators[] = {
    {"Attention", 6, in_float32<attention>,
     "do_rotary mask_filter_value num_heads past_present_share_buffer qkv_hidden_sizes scale unidirectional",
     [](const FileNode& node) {
       refuse(node, {"do_rotary", "past_present_share_buffer"}, 2);
     }},
    {"GroupQueryAttention", 11, in_float32<group_query_attention>,
     "do_rotary kv_num_heads local_window_size num_heads rotary_interleaved scale smooth_softmax softcap",
     [](const FileNode& node) { refuse(node, {"smooth_softmax"}, 3); }},
    {"MultiHeadAttention", 8, in_float32<multi_head_attention>, "mask_filter_value num_heads scale unidirectional",
     [](const FileNode& node) { refuse(node, {}, 3); }},
    {"RotaryEmbedding", 4, rotary_embedding, "interleaved is_packed_batching num_heads rotary_embedding_dim scale",
     screen_rotary},
};

}  // namespace

std::span<const Operator> microsoft_attention_operators() { return kOperators; }

}  // namespace sporeling::onnx
