#include "formats/ms/call.h"
#include "formats/ms/operator_table.h"
#include "ir/ops/gather.h"

namespace sporeling::ms {
namespace {

using enum UnaryKind;

/// The values of the option "reduction".
enum { kSumOfLosses, kMeanOfLosses, kEachLoss };

/// A file may declare a loss with an axis of one.
ValueId as_declared(const Call& call, ValueId loss) {
  const std::optional<Shape>& shape = call.output_info().shape;
  return shape && *shape == Shape{1} ? call.flat(loss) : call.as_scalar(loss);
}

ValueId total(const Call& call, ReduceKind kind, ValueId losses) {
  return as_declared(call, call.reduce(kind, losses, Dims::iota(call.rank(losses))));
}

ValueId cross_entropy(Call& call) {
  const ValueId logarithms = call.softmax(call.input(0, 2), 1, true);
  call.set_output(1, call.sub(call.unary(kExp, logarithms), call.input(1)));
  return call.unary(kNeg, call.squeeze(call.reduce(ReduceKind::kSum, call.mul(logarithms, call.input(1)), {1}), {1}));
}

ValueId sparse_cross_entropy(Call& call) {
  const ValueId logits = call.input(0, 2);
  const ValueId labels = call.unsqueeze(call.index_list(1), {1});
  if (!call.options().flag("is_grad"))
    return call.unary(
        kNeg, total(call, ReduceKind::kMean, call.emit(GatherElements{1}, {call.softmax(logits, 1, true), labels})));
  const ValueId hot = call.cast(call.equal(call.positions(logits, 1), labels), call.dtype(logits));
  return call.div(call.sub(call.softmax(logits, 1), hot), call.cast(call.extent(logits, 0), call.dtype(logits)));
}

ValueId binary_cross_entropy(Call& call) {
  constexpr double kTiny = 1e-12;
  const ValueId one = call.scalar_like(call.input(0), 1);
  const auto term = [&](ValueId label, ValueId chance) {
    return call.mul(label, call.unary(kLog, call.shifted(chance, kTiny)));
  };
  const ValueId of_ones = term(call.input(1), call.input(0));
  ValueId losses =
      call.unary(kNeg, call.add(of_ones, term(call.sub(one, call.input(1)), call.sub(one, call.input(0)))));
  if (call.has_input(2)) losses = call.mul(losses, call.input(2));
  const int64_t reduction = call.options().integer("reduction");
  return reduction == kEachLoss
             ? losses
             : total(call, reduction == kMeanOfLosses ? ReduceKind::kMean : ReduceKind::kSum, losses);
}

ValueId sigmoid_cross_entropy(Call& call) {
  return call.sub(call.unary(kSoftplus, call.input(0)), call.mul(call.input(0), call.input(1)));
}

ValueId smooth_l1(Call& call) {
  const double beta = call.options().real("beta");
  const ValueId distance = call.unary(kAbs, call.sub(call.input(0), call.input(1)));
  if (beta == 0) return distance;
  return call.select(call.less(distance, call.scalar_like(distance, beta)),
                     call.scaled(call.mul(distance, distance), 0.5 / beta), call.shifted(distance, -beta / 2));
}

constexpr Operator kOperators[] = {
    {"BinaryCrossEntropy", binary_cross_entropy, "reduction:b"},
    {"SigmoidCrossEntropyWithLogits", sigmoid_cross_entropy},
    {"SmoothL1Loss", smooth_l1, "beta:f"},
    {"SoftmaxCrossEntropyWithLogits", cross_entropy, "", Trait::kNone, 2},
    {"SparseSoftmaxCrossEntropyWithLogits", sparse_cross_entropy, "is_grad:b"},
};

}  // namespace

std::span<const Operator> loss_operators() { return kOperators; }

}  // namespace sporeling::ms
