
#include "formats/onnx/operator_table.h"
#include "ir/ops/gather.h"

namespace sporeling::onnx {
namespace {

enum class Reduction { kMean, kSum, kNone };

Reduction reduction_of(const FileNode& node) {
  return choose<Reduction>(node.attributes, "reduction",
                           {{"mean", Reduction::kMean}, {"sum", Reduction::kSum}, {"none", Reduction::kNone}});
}

ValueId loss_of(const Call& call, ValueId log_probabilities) {
  ValueId targets = call.cast(call.input(1), DType::kI64);
  const ValueId zero = call.scalar_like(log_probabilities, 0);
  const ValueId is_ignored = call.attributes().has("ignore_index")
                                 ? call.equal(targets, call.integer(call.attributes().integer("ignore_index")))
                                 : call.less(targets, targets);
  targets = call.select(is_ignored, call.integer(0), targets);
  const ValueId weights = call.select(
      is_ignored, zero, call.has_input(2) ? call.gather(call.input(2, 1), targets) : call.scalar_like(zero, 1));
  const ValueId chosen =
      call.squeeze(call.emit(GatherElements{1}, {log_probabilities, call.unsqueeze(targets, {1})}), {1});
  const ValueId losses = call.select(is_ignored, zero, call.mul(call.unary(UnaryKind::kNeg, chosen), weights));
  const auto total = [&](ValueId x) {
    return call.as_scalar(call.reduce(ReduceKind::kSum, x, Dims::iota(call.rank(x))));
  };
  const Reduction reduction = reduction_of(call.node());
  if (reduction == Reduction::kNone) return losses;
  return reduction == Reduction::kSum ? total(losses) : call.div(total(losses), total(weights));
}

ValueId negative_log_likelihood(Call& call) { return loss_of(call, call.input(0)); }

ValueId softmax_cross_entropy(Call& call) {
  const ValueId log_probabilities = call.softmax(call.input(0), 1, true);
  call.set_output(1, log_probabilities);
  return loss_of(call, log_probabilities);
}

constexpr Operator kOperators[] = {
    {"NegativeLogLikelihoodLoss", 3, negative_log_likelihood, "ignore_index reduction", screen_by<reduction_of>},
    {"SoftmaxCrossEntropyLoss", 3, softmax_cross_entropy, "ignore_index reduction", screen_by<reduction_of>},
};

}  // namespace

std::span<const Operator> loss_operators() { return kOperators; }

}  // namespace sporeling::onnx
