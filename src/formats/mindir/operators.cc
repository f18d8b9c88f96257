#include "formats/mindir/operators.h"

#include <algorithm>
#include <cmath>

#include "formats/layers.h"
#include "formats/moves.h"
#include "formats/ms/operators/promotion.h"
#include "formats/ms/operators/windows.h"
#include "ir/ops/gather.h"
#include "ir/ops/reductions.h"

namespace sporeling::mindir {
namespace {

using ms::Call;
using ms::Trait;
using enum UnaryKind;

template <UnaryKind kKind>
ValueId unary(Call& call) {
  return call.unary(kKind, call.input(0));
}

ValueId identity(Call& call) { return call.input(0); }
ValueId tangent(Call& call) { return call.div(call.unary(kSin, call.input(0)), call.unary(kCos, call.input(0))); }
ValueId mish(Call& call) { return call.mul(call.input(0), call.unary(kTanh, call.unary(kSoftplus, call.input(0)))); }
ValueId fast_gelu(Call& call) {
  return call.mul(call.input(0), call.unary(kSigmoid, call.scaled(call.input(0), 1.702)));
}

/// `a + alpha * b`, or the difference.
template <BinaryKind kKind>
ValueId with_alpha(Call& call) {
  const auto [a, b] = ms::promoted(call, call.input(0), call.input(1));
  return call.binary(kKind, a, call.scaled(b, call.options().real("alpha")));
}

ValueId clamp(Call& call) {
  ValueId x = call.input(0);
  if (call.has_input(1)) x = call.max(x, call.cast(call.input(1), call.dtype(x)));
  return call.has_input(2) ? call.min(x, call.cast(call.input(2), call.dtype(x))) : x;
}

ValueId masked_fill(Call& call) {
  return call.select(call.input(1), call.cast(call.input(2), call.dtype(call.input(0))), call.input(0));
}

/// A tuple of scalars, as many as the node declares.
ValueId extents(Call& call) {
  const ValueId x = call.input(0);
  if (call.rank(x) != static_cast<int>(call.output_count())) return call.shape_of(x);
  return call.set_outputs(unstack(call, call.shape_of(x), 0, call.output_count()));
}

ValueId tensor_to_tuple(Call& call) { return call.set_outputs(unstack(call, call.input(0), 0, call.output_count())); }
ValueId to_scalar(Call& call) { return call.as_scalar(call.input(0)); }

/// The type of the result is the declared one.
template <int kValue>
ValueId filled(Call& call) {
  return call.filled(call.index_list(0), DType::kF32, kValue);
}

ValueId swap_axes(Call& call) {
  const int rank = call.rank(call.input(0));
  Dims order = Dims::iota(rank);
  std::swap(order[call.axis(rank, "dim0")], order[call.axis(rank, "dim1")]);
  return call.reorder(call.input(0), order);
}

ValueId slice_along(Call& call) {
  const ValueId x = call.input(0);
  return call.emit(Slice{{call.axis(call.rank(x), "dim")}},
                   {x, call.index_list(1), call.index_list(2), call.index_list(3)});
}

ValueId select_along(Call& call) {
  return call.gather(call.input(0), call.as_scalar(call.indices(1)), call.axis(call.rank(call.input(0)), "dim"));
}

ValueId embedding(Call& call) {
  require_support(!call.options().has("max_norm"), "its max_norm is not supported");
  return call.gather(call.input(1), call.input(0));
}

ValueId scatter_elements(Call& call) {
  const bool adds = call.options().text("reduction") == "add" || call.options().flag("reduce");
  const ScatterElements scatter{call.axis(call.rank(call.input(0))),
                                adds ? std::optional(ReduceKind::kSum) : std::nullopt};
  return call.emit(scatter, {call.input(0), call.indices(1), call.input(2)});
}

ValueId rms_norm(Call& call) {
  const ValueId x = call.input(0);
  const ValueId mean =
      call.reduce(ReduceKind::kMean, call.mul(x, x), axis_range(call.rank(x) - call.rank(call.input(1)), call.rank(x)));
  return call.mul(call.div(x, call.unary(kSqrt, call.shifted(mean, call.options().real("epsilon")))), call.input(1));
}

/// The amounts begin with the last axis, in pairs or else with all those before first.
ValueId pad_from_last_axis(Call& call) {
  const ValueId x = call.input(0);
  const std::string_view mode = call.options().text("mode");
  const ValueId given = call.index_list(1);
  const ValueId pairs = call.options().flag("paddings_contiguous")
                            ? call.regroup(given, {-1, 2})
                            : call.transpose(call.regroup(given, {2, -1}), {1, 0});
  const ValueId rows = call.reversed(call.fitted(pairs, 0, call.integers({call.rank(x)})), 0);
  using enum Pad::Mode;
  const ValueId fill = call.has_input(2) ? call.cast(call.input(2), call.dtype(x)) : call.scalar_like(x, 0);
  return pad_by_rows(call, x, rows,
                     mode == "reflect"    ? kReflect
                     : mode == "edge"     ? kEdge
                     : mode == "circular" ? kWrap
                                          : kConstant,
                     fill);
}

ValueId round_to_even(Call& call) {
  const double factor = std::pow(10.0, call.options().real("decimals"));
  return call.scaled(call.unary(kRound, call.scaled(call.input(0), factor)), 1 / factor);
}

/// Output `o` of `n` averages the inputs from `floor(o * extent / n)` short of `ceil((o + 1) * extent / n)`.
ValueId adaptive_average_pool(Call& call) {
  ValueId x = call.input(0);
  const Dims sizes = ms::spatial_option(call, "output_size", 2);
  const int first = checked_axis(-2, call.rank(x));
  if (sizes == Dims{1, 1}) return call.reduce(ReduceKind::kMean, x, {first, first + 1});
  for (const int axis : {first, first + 1}) {
    if (sizes[axis - first] < 0) continue;
    const ValueId count = call.integers({sizes[axis - first]});
    const ValueId extent = call.extent(x, axis);
    const ValueId inputs = call.unsqueeze(call.mul(call.iota(extent), count), {1});
    const ValueId outputs = call.mul(call.iota(count), extent);
    const ValueId overlap =
        call.both(call.less(outputs, call.add(inputs, count)), call.less(inputs, call.add(outputs, extent)));
    const ValueId shares = call.cast(overlap, call.dtype(x));
    x = call.move_axis(
        call.matmul(call.move_axis(x, axis, -1), call.div(shares, call.reduce(ReduceKind::kSum, shares, {0}))), -1,
        axis);
  }
  return x;
}

/// (x, weights, the shape of the result)
ValueId convolution_transposed(Call& call) {
  require_support(!call.dialect().has_channels_last, "the format NHWC is not supported");
  const ValueId x = call.input(0, 4);
  const Window window = ms::filter_window(call, call.input(1, 4));
  const ValueId extents = call.pick(call.index_list(2), Dims{2, 3});
  const ValueId excess = call.max(call.sub(reach_of_taps(call, x, window), extents), call.integer(0));
  const ValueId crops = window.padding == Window::Padding::kExplicit
                            ? call.integers({window.axes[0].pad_begin, window.axes[1].pad_begin})
                            : call.div(excess, call.integer(2));
  return transposed_convolution(call, x, call.input(1), window, std::max<int64_t>(call.options().integer("group"), 1),
                                extents, crops);
}

constexpr Trait kAny = Trait::kElementwise;

constexpr ms::Operator kOperators[] = {
    {"ACos", unary<kAcos>, "", kAny},
    {"AdaptiveAvgPool2D", adaptive_average_pool},
    {"AddExt", with_alpha<BinaryKind::kAdd>, "alpha:f=1", kAny},
    {"Asin", unary<kAsin>, "", kAny},
    {"Atan", unary<kAtan>, "", kAny},
    {"ClampScalar", clamp},
    {"Conv2DTranspose", convolution_transposed},
    {"Cosh", unary<kCosh>, "", kAny},
    {"Embedding", embedding},
    {"FastGeLU", fast_gelu, "", kAny},
    {"Identity", identity},
    {"IsNan", unary<kIsNan>, "", kAny},
    {"MaskedFill", masked_fill},
    {"Mish", mish, "", kAny},
    {"Ones", filled<1>},
    {"PadV3", pad_from_last_axis, "paddings_contiguous:b=1"},
    {"Rint", round_to_even, "", kAny},
    {"RmsNorm", rms_norm, "epsilon:f=0.000001"},
    {"SelectExtView", select_along},
    {"ShapeTuple", extents, "", Trait::kNone, ms::kAnyNumber},
    {"Sinh", unary<kSinh>, "", kAny},
    {"SliceExt", slice_along},
    {"SubExt", with_alpha<BinaryKind::kSub>, "alpha:f=1", kAny},
    {"Tan", tangent, "", kAny},
    {"TensorScatterElements", scatter_elements},
    {"TensorToScalar", to_scalar},
    {"TensorToTuple", tensor_to_tuple, "", Trait::kNone, ms::kAnyNumber},
    {"TransposeExtView", swap_axes},
    {"Zeros", filled<0>},
};

}  // namespace

const ms::Operator* find_own_operator(std::string_view name) {
  const auto* found = std::ranges::find(kOperators, name, &ms::Operator::name);
  return found != std::end(kOperators) ? found : nullptr;
}

}  // namespace sporeling::mindir
