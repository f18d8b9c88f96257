#include "formats/onnx/operators/scores.h"

#include <limits>

#include "ir/ops/reductions.h"

namespace sporeling::onnx {

PostTransform post_transform_of(const FileNode& node) {
  using enum PostTransform;
  return choose<PostTransform>(
      node.attributes, "post_transform",
      {{"NONE", kNone}, {"SOFTMAX", kSoftmax}, {"LOGISTIC", kLogistic}, {"SOFTMAX_ZERO", kSoftmaxOfNonzero}});
}

ValueId transformed(const Composer& c, ValueId scores, PostTransform transform) {
  switch (transform) {
    case PostTransform::kNone: return scores;
    case PostTransform::kSoftmax: return c.softmax(scores, 1);
    case PostTransform::kLogistic: return c.unary(UnaryKind::kSigmoid, scores);
    case PostTransform::kSoftmaxOfNonzero: break;
  }
  const ValueId is_zero = c.equal(scores, c.scalar_like(scores, 0));
  const ValueId others = c.select(is_zero, c.scalar_like(scores, -std::numeric_limits<double>::infinity()), scores);
  return c.select(is_zero, scores, c.softmax(others, 1));
}

ValueId feature_rows(const Call& call) {
  return call.rank(call.input(0)) == 1 ? call.unsqueeze(call.input(0), {0}) : call.input(0, 2);
}

ValueId class_labels(const Call& call, std::string_view name) {
  if (call.attributes().has("classlabels_strings")) return call.strings_attribute("classlabels_strings");
  return call.builder().integers(call.attributes().integers(name));
}

ValueId classify(Call& call, ValueId scores, ValueId labels, bool is_probability) {
  const PostTransform transform = post_transform_of(call.node());
  if (call.declared_extent(scores, 1) == 1 && call.length(labels) == 2) {
    const bool sums_to_one = is_probability && transform == PostTransform::kNone;
    scores = call.concatenate({call.sub(call.scalar_like(scores, sums_to_one ? 1 : 0), scores), scores}, 1);
  }
  call.set_output(1, call.cast(transformed(call, scores, transform), DType::kF32));
  return call.gather(labels, call.squeeze(call.emit(ArgExtreme{1}, {scores}), {1}));
}

}  // namespace sporeling::onnx
