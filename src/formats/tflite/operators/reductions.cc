
#include "ir/ops/reductions.h"

#include "formats/tflite/operator_table.h"

namespace sporeling::tflite {
namespace {

using enum ReduceKind;

int last_axis(const Call& call) { return checked_axis(-1, call.rank(call.input(0))); }

template <ReduceKind kKind>
ValueId reduce(Call& call) {
  const ValueId x = call.input(0);
  Dims axes;
  for (const int64_t given : call.known(call.input(1))) {
    if (call.rank(x) > 0 && !axes.contains(checked_axis(given, call.rank(x))))
      axes.push_back(checked_axis(given, call.rank(x)));
  }
  const ValueId y = call.reduce(kKind, x, axes);
  return call.options().flag("keep_dims") ? y : call.squeeze(y, axes);
}

template <bool kLargest>
ValueId arg_extreme(Call& call) {
  const int axis = checked_axis(call.known_integer(call.input(1)), call.rank(call.input(0)));
  return call.squeeze(call.emit(ArgExtreme{axis, kLargest}, {call.input(0)}), {axis});
}

ValueId running_sum(Call& call) {
  const int axis = checked_axis(call.known_integer(call.input(1)), call.rank(call.input(0)));
  return call.emit(RunningSum{axis, call.options().flag("exclusive"), call.options().flag("reverse")}, {call.input(0)});
}

ValueId softmax(Call& call) {
  return call.softmax(call.scaled(call.input(0), call.options().real("beta")), last_axis(call));
}

ValueId log_softmax(Call& call) { return call.softmax(call.input(0), last_axis(call), true); }

ValueId l2_normalization(Call& call) {
  const ValueId x = call.input(0);
  const ValueId norm = call.unary(UnaryKind::kSqrt, call.reduce(kSum, call.mul(x, x), {last_axis(call)}));
  return call.div(x, call.max(norm, call.scalar_like(x, 1e-6)));
}

constexpr Operator kOperators[] = {
    {56, "ARG_MAX", arg_extreme<true>},
    {79, "ARG_MIN", arg_extreme<false>},
    {128, "CUMSUM", running_sum, 102, "exclusive:b reverse:b"},
    {11, "L2_NORMALIZATION", as_reals<l2_normalization>, 12, "activation:!"},
    {50, "LOG_SOFTMAX", as_reals<log_softmax>},
    {40, "MEAN", as_reals<reduce<kMean>>, 27, "keep_dims:b"},
    {140, "REDUCE_ALL", as_reals<reduce<kMin>>, 27, "keep_dims:b"},
    {91, "REDUCE_ANY", as_reals<reduce<kMax>>, 27, "keep_dims:b"},
    {82, "REDUCE_MAX", as_reals<reduce<kMax>>, 27, "keep_dims:b"},
    {89, "REDUCE_MIN", as_reals<reduce<kMin>>, 27, "keep_dims:b"},
    {81, "REDUCE_PROD", as_reals<reduce<kProduct>>, 27, "keep_dims:b"},
    {74, "SUM", as_reals<reduce<kSum>>, 27, "keep_dims:b"},
    {25, "SOFTMAX", as_reals<softmax>, 9, "beta:f"},
};

}  // namespace

std::span<const Operator> reduction_operators() { return kOperators; }

}  // namespace sporeling::tflite
