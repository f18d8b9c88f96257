#include "formats/layers.h"

#include "formats/ms/operator_table.h"
#include "formats/ms/operators/windows.h"
#include "formats/nesting.h"
#include "ir/ops/spatial.h"

namespace sporeling::ms {
namespace {

/// Adds the optional bias along an axis, and applies the activation.
ValueId finished(const Call& call, ValueId sums, int axis) {
  if (!call.has_input(2)) return call.activated(sums);
  const ValueId bias = call.input(2);
  return call.activated(
      call.add(sums, axis == 1 && call.rank(sums) > 2 ? call.along(call.flat(bias), 1, call.rank(sums)) : bias));
}

/// Converters may leave the option at zero for a depthwise layer.
int64_t groups_of(const Call& call, ValueId filters) {
  return call.options().flag("group") ? call.options().integer("group") : call.known_extent(filters, 0);
}

ValueId convolution(Call& call) {
  const ValueId filters = call.image(call.input(1));
  const Conv conv{filter_window(call, filters), groups_of(call, filters)};
  return call.from_image(finished(call, call.emit(conv, {call.image(call.input(0)), filters}), 1));
}

ValueId transposed(Call& call) {
  const ValueId filters = call.image(call.input(1));
  Window window = filter_window(call, filters);
  if (call.options().integer("pad_mode") == kNoPadding) {
    for (WindowAxis& axis : window.axes) axis.pad_begin = axis.pad_end = 0;
  }
  const ValueId x = call.image(call.input(0, call.rank(filters)));
  const Dims extra = spatial_option(call, "output_paddings", call.rank(x) - 2, 0);
  return call.from_image(
      finished(call, transposed_convolution(call, x, filters, window, groups_of(call, filters), extra), 1));
}

/// A convolution that sums the magnitudes of differences instead of products, and negates that. It takes one filter at
/// a time, to bound its memory.
ValueId adder(Call& call) {
  require_support(call.options().integer("group") <= 1, "groups are not supported");
  const ValueId filters = call.image(call.input(1, 4));
  const Window window = filter_window(call, filters);
  const int64_t channels = call.known_extent(filters, 1);
  const ValueId taps = call.size(filters, 2, 4);
  const ValueId identity = call.cast(is_hot(call, call.iota(taps), taps, 1), call.dtype(filters));
  const ValueId picks = call.regroup(tile(call, identity, call.integers({channels, 1})),
                                     {-1, 1, window.axes[0].size, window.axes[1].size});
  const ValueId patches = call.emit(Conv{window, channels}, {call.image(call.input(0)), picks});
  const auto one_filter = [&](Nest& nest, std::span<const ValueId> inputs) {
    const Composer c(nest.builder());
    const ValueId filter = c.regroup(c.gather(nest.import(filters), inputs[0]), {-1, 1, 1});
    const ValueId distances = c.unary(UnaryKind::kAbs, c.sub(nest.import(patches), filter));
    return std::vector{inputs[1], c.squeeze(c.reduce(ReduceKind::kSum, distances, {1}), {1})};
  };
  const ValueId sums =
      compose_loop(call.builder(), call.as_scalar(call.extent(filters, 0)), kNoValue, {}, one_filter)[0];
  return call.from_image(finished(call, call.unary(UnaryKind::kNeg, call.move_axis(sums, 0, 1)), 1));
}

template <Pool::Kind kKind>
ValueId pool(Call& call) {
  const Options& options = call.options();
  const ValueId x = call.image(call.input(0));
  require(call.rank(x) >= 3, "its input must have at least 3 axes, not ", call.rank(x));
  if (options.flag("global")) {
    const ReduceKind kind = kKind == Pool::Kind::kMax ? ReduceKind::kMax : ReduceKind::kMean;
    return call.from_image(call.activated(call.reduce(kind, x, axis_range(2, call.rank(x)))));
  }
  Window window = read_window(call, spatial_option(call, "kernel_size", call.rank(x) - 2), "strides", "pad");
  window.round_up = window.padding == Window::Padding::kExplicit && options.flag("round_mode");
  const bool counts_padding = kKind == Pool::Kind::kMean && options.flag("counts_padding");
  return call.from_image(
      call.activated(call.emit(Pool{counts_padding ? Pool::Kind::kMeanWithPadding : kKind, window}, {x})));
}

ValueId product_of(const Call& call, ValueId a) {
  const auto turned = [&](ValueId x) {
    Dims order = Dims::iota(call.rank(x));
    if (order.rank() >= 2) std::swap(order.back(), order[order.rank() - 2]);
    return call.reorder(x, order);
  };
  if (call.options().flag("transpose_a")) a = turned(a);
  ValueId b = call.input(1);
  if (call.options().flag("transpose_b")) {
    // Weights are packed from either order, and attention is only recognised with its keys transposed.
    if (call.is_constant(b) && call.rank(a) >= 2 && call.rank(b) >= 2)
      return finished(call, call.matmul_transposed(a, b), -1);
    b = turned(b);
  }
  return finished(call, call.product(a, b), -1);
}

ValueId matmul(Call& call) { return product_of(call, call.input(0)); }

ValueId fully_connected(Call& call) {
  const ValueId x = call.input(0);
  const ValueId weights = call.input(1, 2);
  const int kept = call.options().flag("use_axis") ? call.axis(call.rank(x)) : 1;
  const bool is_matrix = !call.options().flag("use_axis") || kept == 0;
  const ValueId rows = call.reshape(
      x, call.join({is_matrix ? call.integers({-1}) : call.extents(x, Dims::iota(kept)), call.extent(weights, 1)}));
  const ValueId y = finished(call, call.matmul_transposed(rows, weights), -1);
  return kept == 0 ? call.flat(y) : y;
}

/// x [batch, frames, features], with the frames that each row of `frames` picks side by side.
ValueId spliced(const Call& call, ValueId frames) {
  return call.regroup(call.gather(call.input(0, 3), frames, 1), {0, 0, -1});
}

ValueId splice(Call& call) {
  const ValueId frames = call.list(DType::kI64, call.options().list("forward_indexes"));
  return spliced(call, call.regroup(frames, {-1, std::ssize(call.options().list("context"))}));
}

ValueId affine(Call& call) {
  const std::vector<double>& context = call.options().list("context");
  require(!context.empty(), "it has no context");
  const ValueId starts = call.iota(call.shifted(call.extent(call.input(0, 3), 1), context.front() - context.back()));
  const ValueId offsets = call.shifted(call.list(DType::kI64, context), -context.front());
  return product_of(call, spliced(call, call.add(call.unsqueeze(starts, {1}), offsets)));
}

constexpr std::string_view kPool =
    "kernel_size:L strides:L pad:L pad_mode:b round_mode:b format:i global:b activation_type:b";

constexpr Operator kOperators[] = {
    {"AdderFusion", adder,
     "format:- kernel_size:- stride:L dilation:L pad_mode:b pad_list:L group:l in_channel:- out_channel:- "
     "activation_type:b"},
    {"Affine", affine, "context:L output_dim:- activation_type:b transpose_a:b transpose_b:b"},
    {"AvgPoolFusion", pool<Pool::Kind::kMean>, kPool},
    {"Conv2DFusion", convolution,
     "format:i kernel_size:L stride:L dilation:L pad_mode:b pad_list:L mode:- group:l in_channel:l out_channel:l "
     "activation_type:b"},
    {"Conv2dTransposeFusion", transposed,
     "format:i kernel_size:L stride:L dilation:L pad_mode:b pad:- pad_list:L mode:- group:l in_channel:l out_channel:l "
     "activation_type:b output_paddings:L"},
    {"FullConnection", fully_connected, "has_bias:- use_axis:b axis:l activation_type:b"},
    {"MatMulFusion", matmul, "transpose_a:b transpose_b:b activation_type:b"},
    {"MaxPoolFusion", pool<Pool::Kind::kMax>, kPool},
    {"Splice", splice, "context:L forward_indexes:L output_dim:-"},
};

}  // namespace

std::span<const Operator> layer_operators() { return kOperators; }

}  // namespace sporeling::ms
