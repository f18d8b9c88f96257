#include "ir/ops/spatial.h"

#include <algorithm>

#include "formats/layers.h"
#include "formats/onnx/operator_table.h"
#include "formats/onnx/operators/windows.h"
#include "ir/ops/gather.h"
#include "ir/ops/overlap.h"
#include "ir/ops/reductions.h"

namespace sporeling::onnx {
namespace {

Dims spatial_axes(const Call& call) {
  require(call.rank(call.input(0)) >= 3, "its input must have at least 3 axes, not ", call.rank(call.input(0)));
  return axis_range(2, call.rank(call.input(0)));
}

ValueId with_bias(const Call& call, ValueId y) {
  return call.has_input(2) ? call.add(y, call.per_channel(call.input(2), y)) : y;
}

ValueId conv(Call& call) {
  require(is_float(call.dtype(call.input(0))), "expected floats, not ", call.builder().type(call.input(0)));
  return with_bias(call, convolve(call, call.input(0), call.input(1)));
}

/// One member of each axis of a window, as a list.
ValueId listed(const Call& call, const Window& window, int64_t WindowAxis::*member) {
  Dims values;
  for (const WindowAxis& axis : window.axes) values.push_back(axis.*member);
  return call.integers(values);
}

ValueId less_padding(const Call& call, const Window& window, ValueId extents) {
  return call.sub(extents,
                  call.add(listed(call, window, &WindowAxis::pad_begin), listed(call, window, &WindowAxis::pad_end)));
}

ValueId conv_transpose(Call& call) {
  const ValueId x = call.input(0);
  const Attributes& attributes = call.attributes();
  const Window window = read_filter_window(call, x, call.input(1));
  const Dims extra(entries(attributes, "output_padding", window.axes.size(), 0));
  const int64_t groups = attributes.integer("group", 1);
  const bool has_shape = attributes.has("output_shape") && !attributes.integers("output_shape").empty();
  const int64_t lean = window.padding == Window::Padding::kSameUpper ? 0 : 1;
  if (!has_shape) {
    Window cropped{window.axes};
    Dims growth = extra;
    for (int i = 0; i < extra.rank(); ++i) {
      WindowAxis& axis = cropped.axes[i];
      require(extra[i] >= 0 && extra[i] <= INT32_MAX, "its output_padding is ", extra);
      if (window.padding == Window::Padding::kExplicit) continue;
      axis.pad_begin = (std::max<int64_t>(axis.span() + extra[i] - axis.stride, 0) + lean) / 2;
      growth[i] = axis.stride - axis.span() + axis.pad_begin;
    }
    return with_bias(call, transposed_convolution(call, x, call.input(1), cropped, groups, growth));
  }
  const ValueId extents =
      call.slice(call.builder().integers(attributes.integers("output_shape")), 0, -extra.rank(), INT64_MAX);
  const ValueId reach = call.add(reach_of_taps(call, x, window), call.integers(extra));
  const ValueId excess = call.max(call.sub(reach, extents), call.integer(0));
  const ValueId crops = call.div(call.add(excess, call.integer(lean)), call.integer(2));
  return with_bias(call, transposed_convolution(call, x, call.input(1), window, groups, extents, crops));
}

ValueId col2im(Call& call) {
  const ValueId x = call.input(0, 3);
  const ValueId extents = call.integer_list("image_shape", 1);
  const Window window = read_window(call, Dims(call.known(call.input(2))));
  Dims spans;
  for (const WindowAxis& axis : window.axes) spans.push_back(axis.span() - axis.pad_begin - axis.pad_end);
  const ValueId places =
      call.shifted(call.div(call.sub(extents, call.integers(spans)), listed(call, window, &WindowAxis::stride)), 1);
  const ValueId taps = call.reduce(ReduceKind::kProduct, listed(call, window, &WindowAxis::size), {0});
  const ValueId columns =
      call.reshape(x, call.join({call.extent(x, 0), call.div(call.extent(x, 1), taps), taps, places}));
  return call.emit(Overlap{window},
                   {call.move_axis(columns, 2, 1), extents, listed(call, window, &WindowAxis::pad_begin)});
}

bool applies_silu(const FileNode& node) {
  return choose<bool>(node.attributes, "activation", {{"none", false}, {"silu", true}, {"swish", true}});
}

ValueId causal_conv(Call& call) {
  const ValueId x = call.input(0, 3);
  const ValueId weights = call.input(1, 3);
  const int64_t size = call.known_extent(weights, 2);
  const ValueId past = call.has_input(3) ? call.input(3)
                                         : call.filled(call.join({call.extents(x, {0, 1}), call.integers({size - 1})}),
                                                       call.dtype(x), 0);
  const ValueId whole = call.concatenate({past, x}, 2);
  call.set_output(1, call.slice_between(whole, 2, call.extent(x, 2), call.extent(whole, 2)));
  const ValueId y =
      with_bias(call, call.emit(Conv{Window{{{.size = size}}}, call.known_extent(weights, 0)}, {whole, weights}));
  return applies_silu(call.node()) ? call.unary(UnaryKind::kSilu, y) : y;
}

Window pool_window(const Call& call) { return read_window(call, Dims(call.attributes().integers("kernel_shape"))); }

ValueId mean_pool(Call& call) { return average_pool(call, call.input(0)); }

/// Positions in x as they are counted with the first spatial axis innermost.
ValueId in_column_major(const Call& call, ValueId x, ValueId positions) {
  const ValueId plane = call.size(x, 2, call.rank(x));
  ValueId result = call.mul(call.div(positions, plane), plane);
  for (const int64_t each : spatial_axes(call)) {
    const auto axis = static_cast<int>(each);
    const ValueId index =
        call.binary(BinaryKind::kMod, call.div(positions, call.size(x, axis + 1, call.rank(x))), call.extent(x, axis));
    result = call.add(result, call.mul(index, call.size(x, 2, axis)));
  }
  return result;
}

ValueId max_pool(Call& call) {
  const ValueId x = call.input(0);
  if (call.node().has_output(1)) {
    const ValueId positions = call.emit(PoolPositions{pool_window(call)}, {x});
    call.set_output(1, call.attributes().flag("storage_order") ? in_column_major(call, x, positions) : positions);
  }
  return call.emit(Pool{Pool::Kind::kMax, pool_window(call)}, {x});
}

/// The indices count in the shape that the attributes imply, and a larger one that is given only pads that.
ValueId max_unpool(Call& call) {
  const ValueId x = call.input(0);
  const Window window = pool_window(call);
  const ValueId implied =
      call.join({call.extents(x, {0, 1}), less_padding(call, window, reach_of_taps(call, x, window))});
  const ValueId zeros = call.filled(call.reduce(ReduceKind::kProduct, implied, {0}), call.dtype(x), 0);
  ValueId y = call.reshape(call.emit(ScatterElements{}, {zeros, call.flat(call.input(1)), call.flat(x)}), implied);
  for (int axis = 0; call.has_input(2) && axis < call.rank(y); ++axis)
    y = call.fitted(y, axis, call.pick(call.input(2), Dims{axis}));
  return y;
}

/// The p-th root of what `sum` makes of the p-th powers of the input's magnitudes.
template <ValueId (*kSum)(const Call& call, ValueId x)>
ValueId lp_norm(Call& call) {
  const ValueId x = call.input(0);
  const auto order = static_cast<double>(call.attributes().integer("p", 2));
  const ValueId powers = call.binary(BinaryKind::kPow, call.unary(UnaryKind::kAbs, x), call.scalar_like(x, order));
  return call.binary(BinaryKind::kPow, kSum(call, powers), call.scalar_like(x, 1 / order));
}

ValueId sum_of_windows(const Call& call, ValueId x) {
  const Window window = pool_window(call);
  const ValueId ones =
      call.filled(call.join({call.integers({1, 1}), listed(call, window, &WindowAxis::size)}), call.dtype(x), 1);
  const ValueId planes =
      call.reshape(x, call.join({call.size(x, 0, 2), call.integers({1}), call.extents(x, spatial_axes(call))}));
  const ValueId sums = call.emit(Conv{window}, {planes, ones});
  return call.reshape(sums, call.join({call.extents(x, {0, 1}), call.extents(sums, spatial_axes(call))}));
}

ValueId sum_of_planes(const Call& call, ValueId x) { return call.reduce(ReduceKind::kSum, x, spatial_axes(call)); }

template <ReduceKind kKind>
ValueId global_pool(Call& call) {
  return call.reduce(kKind, call.input(0), spatial_axes(call));
}

constexpr Operator kOperators[] = {
    {"AveragePool", 1, mean_pool, "auto_pad ceil_mode count_include_pad dilations kernel_shape pads strides",
     screen_by<padding_of>},
    {"CausalConvWithState", 4, causal_conv, "activation", screen_by<applies_silu>},
    {"Col2Im", 3, col2im, "dilations pads strides"},
    {"Conv", 3, conv, "auto_pad dilations group kernel_shape pads strides", screen_by<padding_of>},
    {"ConvTranspose", 3, conv_transpose,
     "auto_pad dilations group kernel_shape output_padding output_shape pads strides", screen_by<padding_of>},
    {"GlobalAveragePool", 1, global_pool<ReduceKind::kMean>},
    {"GlobalLpPool", 1, in_float32<lp_norm<sum_of_planes>>, "p"},
    {"GlobalMaxPool", 1, global_pool<ReduceKind::kMax>},
    {"LpPool", 1, in_float32<lp_norm<sum_of_windows>>, "auto_pad ceil_mode dilations kernel_shape p pads strides",
     screen_by<padding_of>},
    {"MaxPool", 1, max_pool, "auto_pad ceil_mode dilations kernel_shape pads storage_order strides",
     screen_by<padding_of>},
    {"MaxUnpool", 3, max_unpool, "kernel_shape pads strides"},
};

}  // namespace

std::span<const Operator> spatial_operators() { return kOperators; }

}  // namespace sporeling::onnx
