#include "formats/onnx/operators/heads.h"

#include <limits>

#include "base/error.h"

namespace sporeling::onnx {

ValueId split_heads(const Composer& c, ValueId x, int64_t heads) {
  require(heads > 0, "it has ", heads, " heads");
  require(c.rank(x) == 3, "an input must have 3 axes, but is ", c.builder().type(x));
  return c.move_axis(c.regroup(x, {0, 0, heads, -1}), 2, 1);
}

ValueId merge_heads(const Composer& c, ValueId x) { return c.regroup(c.move_axis(x, 1, 2), {0, 0, -1}); }

ValueId share_heads(const Composer& c, ValueId x, ValueId queries) {
  const ValueId ones = c.integers({1, 1});
  const ValueId heads = c.extent(queries, 1);
  const ValueId copies = c.broadcast(c.unsqueeze(x, {2}), c.join({ones, c.div(heads, c.extent(x, 1)), ones}));
  return c.reshape(copies, c.spread(heads, Dims{1}, c.shape_of(x)));
}

ValueId after_past(const Composer& c, ValueId past, ValueId x) {
  return past != kNoValue ? c.concatenate({past, x}, 2) : x;
}

ValueId attention_scores(const Composer& c, ValueId queries, ValueId keys, double scale) {
  require(c.rank(queries) == 4 && c.rank(keys) == 4, "its queries and keys must have 4 axes");
  const ValueId products = c.matmul(queries, c.move_axis(share_heads(c, keys, queries), 3, 2));
  if (scale != 0) return c.scaled(products, scale);
  return c.div(products, c.unary(UnaryKind::kSqrt, c.cast(c.extent(queries, 3), c.dtype(queries))));
}

ValueId soft_capped(const Composer& c, ValueId scores, double cap) {
  return cap > 0 ? c.scaled(c.unary(UnaryKind::kTanh, c.scaled(scores, 1 / cap)), cap) : scores;
}

ValueId attend(const Composer& c, ValueId queries, ValueId scores, ValueId bias, ValueId values) {
  return c.matmul(c.softmax(c.add_optional(scores, bias), 3), share_heads(c, values, queries));
}

ValueId masked(const Composer& c, ValueId bias, ValueId is_seen, DType dtype) {
  const ValueId unseen = c.builder().scalar(dtype, -std::numeric_limits<double>::infinity());
  return c.select(is_seen, bias != kNoValue ? bias : c.scalar_like(unseen, 0), unseen);
}

ValueId is_causal(const Composer& c, ValueId queries, ValueId keys, ValueId offset) {
  return c.at_most(c.move_axis(c.positions(keys, 2), 2, 3), c.add_optional(c.positions(queries, 2), offset));
}

ValueId rotate_pairs(const Composer& c, ValueId x, ValueId cosines, ValueId sines, bool is_interleaved) {
  const ValueId zero = c.integers({0});
  const ValueId pairs = c.extent(cosines, 2);
  const ValueId width = c.scaled(pairs, 2);
  const ValueId first = is_interleaved ? c.slice_between(x, 3, zero, width, 2) : c.slice_between(x, 3, zero, pairs);
  const ValueId second = c.slice_between(x, 3, is_interleaved ? c.integers({1}) : pairs, width, is_interleaved ? 2 : 1);
  cosines = c.unsqueeze(cosines, {1});
  sines = c.unsqueeze(sines, {1});
  const ValueId real = c.sub(c.mul(first, cosines), c.mul(second, sines));
  const ValueId imaginary = c.add(c.mul(first, sines), c.mul(second, cosines));
  const ValueId turned = c.regroup(c.stack({real, imaginary}, is_interleaved ? 4 : 3), {0, 0, 0, -1});
  return c.concatenate({turned, c.slice_between(x, 3, width, c.extent(x, 3))}, 3);
}

}  // namespace sporeling::onnx
