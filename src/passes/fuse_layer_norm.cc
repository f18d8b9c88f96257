#include <algorithm>

#include "ir/ops/reductions.h"
#include "passes/rules.h"
#include "passes/term.h"

namespace sporeling {
namespace {

using enum BinaryKind;

/// How many of the last axes `term` is the mean over, or zero if it is anything else.
int trailing_mean_axes(Term term) {
  const auto* reduce = term.as<Reduce>();
  if (reduce == nullptr || reduce->kind != ReduceKind::kMean) return 0;
  const int count = reduce->axes.rank();
  const auto is_trailing = [&](int64_t axis) { return axis >= term.rank() - count; };
  return std::all_of(reduce->axes.begin(), reduce->axes.end(), is_trailing) ? count : 0;
}

}  // namespace

ValueId fuse_layer_norm(Builder& builder, ValueId value) {
  const Term root(builder.graph(), value);
  const Term deviation = root.left(kDiv);
  const Term x = deviation.left(kSub);
  const Term mean = deviation.right(kSub);
  const int axes = trailing_mean_axes(mean);
  if (axes == 0 || !mean.operand(0).is(x)) return kNoValue;

  const Term epsilon = root.right(kDiv).inside(UnaryKind::kSqrt).in_either_order(kAdd, [&](Term variance, Term added) {
    const bool is_variance =
        trailing_mean_axes(variance) == axes && variance.operand(0).besides(kMul, deviation).is(deviation);
    return is_variance ? added : Term();
  });
  const std::optional<double> number = epsilon.number();
  if (!number || !(*number >= 0)) return kNoValue;
  return builder.add(Normalize{x.rank() - axes, static_cast<float>(*number)}, {x.value()});
}

}  // namespace sporeling
