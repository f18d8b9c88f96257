#include "ir/ops/reductions.h"

#include <cmath>

#include "formats/layers.h"
#include "formats/ms/operator_table.h"

namespace sporeling::ms {
namespace {

ValueId reduced(const Call& call, ValueId x, const Dims& axes) {
  using enum ReduceKind;
  switch (const int64_t mode = call.options().integer("mode"); static_cast<Reduction>(mode)) {
    case Reduction::kMean: return call.reduce(kMean, x, axes);
    case Reduction::kMax: return call.reduce(kMax, x, axes);
    case Reduction::kMin:
    case Reduction::kAll: return call.reduce(kMin, x, axes);
    case Reduction::kProduct: return call.reduce(kProduct, x, axes);
    case Reduction::kSum: return call.reduce(kSum, call.dtype(x) == DType::kBool ? call.cast(x, DType::kI64) : x, axes);
    case Reduction::kSumOfSquares: return call.reduce(kSum, call.mul(x, x), axes);
    case Reduction::kSumOfMagnitudes: return call.reduce(kSum, call.unary(UnaryKind::kAbs, x), axes);
    case Reduction::kL2: return call.unary(UnaryKind::kSqrt, call.reduce(kSum, call.mul(x, x), axes));
    default: fail(Fault::kInvalidModel, "its mode is number ", mode);
  }
}

ValueId reduce(Call& call) {
  const Options& options = call.options();
  const ValueId x = call.input(0);
  const int rank = call.rank(x);
  Dims axes = rank > 0 && call.has_input(1) ? checked_axes(Dims(call.known(call.input(1))), rank) : Dims();
  const bool goes_to_end = options.flag("reduce_to_end") && !axes.empty();
  if (axes.empty() && options.flag("skip_mode")) return x;
  if (axes.empty() || goes_to_end) axes = axis_range(axes.empty() ? 0 : static_cast<int>(axes[0]), rank);
  Dims turned = axes;
  for (int64_t& axis : turned) axis = Call::axis_with_channels_first(static_cast<int>(axis), rank);
  ValueId y = call.was_channels_first(x) ? call.channels_last(reduced(call, call.channels_first(x), turned))
                                         : reduced(call, x, axes);
  if (options.flag("reduce_to_end") && std::abs(options.real("coeff")) > 1e-5)
    y = call.scaled(y, options.real("coeff"));
  return options.flag("keep_dims") && !goes_to_end ? y : call.squeeze(y, axes);
}

/// With two outputs, the positions and then the values.
template <bool kLargest>
ValueId extremes(Call& call) {
  const Options& options = call.options();
  const ValueId x = call.input(0);
  const int axis = call.axis(call.rank(x));
  const bool is_single = options.integer("top_k") <= 1;
  const Ranking top = is_single ? Ranking{call.reduce(kLargest ? ReduceKind::kMax : ReduceKind::kMin, x, {axis}),
                                          call.emit(ArgExtreme{axis, kLargest}, {x})}
                                : top_elements(call, x, axis, call.integers({options.integer("top_k")}), kLargest);
  const Dims dropped = is_single && !options.flag("keep_dims") ? Dims{axis} : Dims();
  const ValueId values = call.squeeze(top.values, dropped);
  call.set_output(1, values);
  return call.output_count() == 1 && options.flag("out_max_value")
             ? values
             : call.as_indices(call.squeeze(top.positions, dropped));
}

ValueId running_sum(Call& call) {
  const int axis = checked_axis(call.known_integer(call.input(1)), call.rank(call.input(0)));
  return call.emit(RunningSum{axis, call.options().flag("exclusive"), call.options().flag("reverse")}, {call.input(0)});
}

/// The second output is the sum of the samples' weights.
ValueId negative_log_likelihood(Call& call) {
  const ValueId labels = call.index_list(1);
  const ValueId weights = call.gather(call.input(2, 1), labels);
  const ValueId chosen = gather_in_batches(call, call.input(0, 2), labels, 1, 1);
  const ValueId losses = call.unary(UnaryKind::kNeg, call.mul(chosen, weights));
  const ValueId total = call.as_scalar(call.reduce(ReduceKind::kSum, weights, {0}));
  call.set_output(1, total);
  const int64_t reduction = call.options().integer("reduction");
  const ValueId sum = call.as_scalar(call.reduce(ReduceKind::kSum, losses, {0}));
  return reduction == 0 ? sum : reduction == 1 ? call.div(sum, total) : losses;
}

constexpr Operator kOperators[] = {
    {"ArgMaxFusion", extremes<true>, "axis:l top_k:l=1 keep_dims:b out_max_value:b", Trait::kNone, 2},
    {"ArgMinFusion", extremes<false>, "axis:l top_k:l keep_dims:b out_max_value:b", Trait::kNone, 2},
    {"CumSum", running_sum, "exclusive:b reverse:b"},
    {"NLLLoss", negative_log_likelihood, "reduction:b", Trait::kNone, 2},
    {"ReduceFusion", reduce, "keep_dims:b mode:b reduce_to_end:b coeff:f"},
};

}  // namespace

std::span<const Operator> reduction_operators() { return kOperators; }

}  // namespace sporeling::ms
