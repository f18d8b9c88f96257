#include "ir/ops/reductions.h"

#include <limits>

#include "formats/onnx/operator_table.h"

namespace sporeling::onnx {
namespace {

using enum ReduceKind;
using enum UnaryKind;

/// Reduces x over `axes`, and keeps them.
using Reducer = ValueId (*)(const Call& call, ValueId x, const Dims& axes);

ValueId read_reduction(const Call& call, Reducer reducer) {
  const ValueId x = call.input(0);
  Dims axes = checked_axes(call.given_axes(1), call.rank(x));
  if (axes.empty() && !call.attributes().flag("noop_with_empty_axes")) axes = Dims::iota(call.rank(x));
  const ValueId reduced = call.narrowed(reducer(call, x, axes), call.dtype(x));
  return call.attributes().flag("keepdims", true) ? reduced : call.squeeze(reduced, axes);
}

template <Reducer kReducer>
ValueId reduction(Call& call) {
  return read_reduction(call, kReducer);
}

template <ReduceKind kKind>
ValueId plain(const Call& call, ValueId x, const Dims& axes) {
  return call.reduce(kKind, x, axes);
}

ValueId l1(const Call& call, ValueId x, const Dims& axes) { return call.reduce(kSum, call.unary(kAbs, x), axes); }

ValueId sum_square(const Call& call, ValueId x, const Dims& axes) { return call.reduce(kSum, call.mul(x, x), axes); }

ValueId l2(const Call& call, ValueId x, const Dims& axes) {
  return call.unary(kSqrt, sum_square(call, call.widened(x), axes));
}

ValueId log_sum(const Call& call, ValueId x, const Dims& axes) {
  return call.unary(kLog, call.reduce(kSum, call.widened(x), axes));
}

/// Takes the largest element out first, so that nothing overflows, unless that one is infinite itself.
ValueId log_sum_exp(const Call& call, ValueId x, const Dims& axes) {
  x = call.widened(x);
  const ValueId largest = call.reduce(kMax, x, axes);
  const ValueId infinity = call.scalar_like(x, std::numeric_limits<double>::infinity());
  const ValueId is_finite = call.less(call.unary(kAbs, largest), infinity);
  const ValueId offset = call.select(is_finite, largest, call.scalar_like(x, 0));
  return call.add(log_sum(call, call.unary(kExp, call.sub(x, offset)), axes), offset);
}

template <bool kLargest>
ValueId arg_extreme(Call& call) {
  const Attributes& attributes = call.attributes();
  const int axis = checked_axis(attributes.integer("axis", 0), call.rank(call.input(0)));
  const ValueId found = call.emit(ArgExtreme{axis, kLargest, attributes.flag("select_last_index")}, {call.input(0)});
  return attributes.flag("keepdims", true) ? found : call.squeeze(found, {axis});
}

template <bool kMultiplies>
ValueId running_sum(Call& call) {
  const Dims axes = checked_axes(call.given_axes(1), call.rank(call.input(0)));
  require(axes.rank() == 1, "it needs one axis, not ", axes.rank());
  const Attributes& attributes = call.attributes();
  return call.emit(
      RunningSum{static_cast<int>(axes[0]), attributes.flag("exclusive"), attributes.flag("reverse"), kMultiplies},
      {call.input(0)});
}

/// Before operator set 13, it runs over all the axes from `axis` on.
template <ValueId (*kAlong)(const Call& call, ValueId x, int axis)>
ValueId along_axis(Call& call) {
  const ValueId x = call.input(0);
  const bool flattens = call.opset() < 13;
  const int axis = call.axis(flattens ? 1 : -1, call.rank(x));
  if (!flattens || axis == call.rank(x) - 1) return kAlong(call, x, axis);
  return call.reshape(kAlong(call, call.flatten(x, axis), 1), call.shape_of(x));
}

template <bool kLogarithm>
ValueId softmax(const Call& call, ValueId x, int axis) {
  return call.softmax(x, axis, kLogarithm);
}

ValueId hardmax(const Call& call, ValueId x, int axis) {
  return call.cast(call.equal(call.positions(x, axis), call.emit(ArgExtreme{axis}, {x})), call.dtype(x));
}

constexpr std::string_view kArgAttributes = "axis keepdims select_last_index";
constexpr std::string_view kReduceAttributes = "axes keepdims noop_with_empty_axes";

constexpr Operator kOperators[] = {
    {"ArgMax", 1, arg_extreme<true>, kArgAttributes},
    {"ArgMin", 1, arg_extreme<false>, kArgAttributes},
    {"CumProd", 2, running_sum<true>, "exclusive reverse"},
    {"CumSum", 2, running_sum<false>, "exclusive reverse"},
    {"Hardmax", 1, along_axis<hardmax>, "axis"},
    {"LogSoftmax", 1, along_axis<softmax<true>>, "axis"},
    {"ReduceL1", 2, reduction<l1>, kReduceAttributes},
    {"ReduceL2", 2, reduction<l2>, kReduceAttributes},
    {"ReduceLogSum", 2, reduction<log_sum>, kReduceAttributes},
    {"ReduceLogSumExp", 2, reduction<log_sum_exp>, kReduceAttributes},
    {"ReduceMax", 2, reduction<plain<kMax>>, kReduceAttributes},
    {"ReduceMean", 2, reduction<plain<kMean>>, kReduceAttributes},
    {"ReduceMin", 2, reduction<plain<kMin>>, kReduceAttributes},
    {"ReduceProd", 2, reduction<plain<kProduct>>, kReduceAttributes},
    {"ReduceSum", 2, reduction<plain<kSum>>, kReduceAttributes},
    {"ReduceSumSquare", 2, reduction<sum_square>, kReduceAttributes},
    {"Softmax", 1, along_axis<softmax<false>>, "axis"},
};

}  // namespace

std::span<const Operator> reduction_operators() { return kOperators; }

}  // namespace sporeling::onnx
