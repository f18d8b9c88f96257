#include "ir/ops/spatial.h"

#include "ir/elements.h"
#include "ir/ops/gradients.h"
#include "ir/ops/overlap.h"
#include "ir/ops/resize.h"
#include "passes/gradients/backward.h"

namespace sporeling::gradients {
namespace {

Window explicit_window(const Window& window, const Shape& x) {
  Window resolved = {.round_up = window.round_up};
  for (int axis = 2; axis < x.rank(); ++axis) resolved.axes.push_back(window.resolve(axis - 2, x[axis]));
  return resolved;
}

Shape sizes_of(const Window& window) {
  Shape sizes;
  for (const WindowAxis& axis : window.axes) sizes.push_back(axis.size);
  return sizes;
}

/// Adds `taps` [batch, taps, channels, spatial...] into the shape of the node's input.
ValueId overlapped(const Backward& b, const Window& window, ValueId taps, ValueId weights = kNoValue) {
  const Shape x = b.shape(b.operand(0));
  Dims crops;
  for (const WindowAxis& axis : window.axes) crops.push_back(axis.pad_begin);
  std::vector operands = {taps, b.integers(x.slice(2, x.rank())), b.integers(crops)};
  if (weights != kNoValue) operands.push_back(weights);
  return b.emit(Overlap{window}, operands);
}

ValueId for_every_tap(const Backward& b, const Window& window, ValueId dy) {
  Shape shape = b.shape(dy);
  shape.insert(1, element_count(sizes_of(window)));
  return b.repeated(b.unsqueeze(dy, {1}), shape);
}

ValueId of_conv_input(const Backward& b, const Window& window, int64_t groups) {
  const Shape filters = b.shape(b.operand(1));
  const Shape dy = b.shape(b.dy());
  const int64_t taps = element_count(sizes_of(window));
  const ValueId grouped = b.reshaped(b.operand(1), {groups, filters[0] / groups, filters[1], taps});
  const auto is_plain = [](const WindowAxis& axis) {
    return axis.stride == 1 && std::max(axis.pad_begin, axis.pad_end) < axis.span();
  };
  if (std::ranges::all_of(window.axes, is_plain)) {
    // A convolution again, with the filters turned about.
    Window back = window;
    for (WindowAxis& axis : back.axes)
      axis = {axis.size, 1, axis.dilation, axis.span() - 1 - axis.pad_begin, axis.span() - 1 - axis.pad_end};
    Shape shape = filters;
    shape[0] = groups * filters[1];
    shape[1] = filters[0] / groups;
    return b.emit(Conv{back, groups}, {b.dy(), b.reshaped(b.transpose(b.reversed(grouped, 3), {0, 2, 1, 3}), shape)});
  }
  if (filters[0] == groups && filters[1] == 1)
    return overlapped(b, window, for_every_tap(b, window, b.dy()), b.turned(b.reshaped(grouped, {groups, taps})));
  const int64_t pixels = element_count(dy.slice(2, dy.rank()));
  const ValueId rows = b.transpose(b.reshaped(b.dy(), {dy[0], groups, dy[1] / groups, pixels}), {1, 0, 3, 2});
  const ValueId matrices = b.reshaped(b.turned(grouped), {groups, 1, dy[1] / groups, taps * filters[1]});
  const ValueId columns = b.reshaped(b.matmul(rows, matrices), {groups, dy[0], pixels, taps, filters[1]});
  Shape shape = dy;
  shape[1] = groups * filters[1];
  shape.insert(1, taps);
  return overlapped(b, window, b.reshaped(b.transpose(columns, {1, 3, 0, 4, 2}), shape));
}

ValueId of_filters(Backward& b, Window window, int64_t groups) {
  ValueId x = b.recalled(0);
  const Shape filters = b.shape(b.operand(1));
  if (groups == 1 || filters[0] != groups || filters[1] != 1) {
    // Only the depthwise kernel has borders.
    Dims before = {0, 0};
    Dims after = {0, 0};
    for (WindowAxis& axis : window.axes) {
      before.push_back(std::exchange(axis.pad_begin, 0));
      after.push_back(std::exchange(axis.pad_end, 0));
    }
    x = b.padded(x, before, after);
  }
  return b.emit(FilterGradient{window, groups}, {b.dy(), x});
}

ValueId of_mean_pool(const Backward& b, const Window& window, bool counts_padding) {
  const Shape x = b.shape(b.operand(0));
  ValueId dy = b.dy();
  for (int axis = 2; axis < x.rank(); ++axis) {
    const WindowAxis& along = window.axes[axis - 2];
    std::vector<double> counts(b.shape(dy)[axis]);
    for (int64_t i = 0; i < std::ssize(counts) * along.size; ++i) {
      const int64_t at = i / along.size * along.stride + i % along.size * along.dilation - along.pad_begin;
      counts[i / along.size] += (counts_padding ? at < x[axis] + along.pad_end : at >= 0 && at < x[axis]) ? 1 : 0;
    }
    std::ranges::replace(counts, 0.0, 1.0);
    dy = b.div(dy, b.along(b.list(b.dtype(dy), counts), axis, x.rank()));
  }
  return overlapped(b, window, for_every_tap(b, window, dy));
}

/// Each tap's part is a strided slice of dy.
ValueId of_overlap(const Backward& b, const Window& window) {
  const Shape x = b.shape(b.operand(0));
  const std::vector<int64_t> crops = b.known(b.operand(2));
  Dims before = {0, 0};
  Dims after = {0, 0};
  for (int axis = 0; axis < std::ssize(crops); ++axis) {
    const WindowAxis& along = window.axes[axis];
    before.push_back(std::max<int64_t>(crops[axis], 0));
    after.push_back(std::max<int64_t>(
        (x[axis + 3] - 1) * along.stride + along.span() - crops[axis] - b.shape(b.dy())[axis + 2], 0));
  }
  const ValueId whole = b.padded(b.dy(), before, after);
  std::vector<ValueId> parts;
  Dims tap = Dims::filled(static_cast<int>(crops.size()), 0);
  do {
    ValueId& part = parts.emplace_back(whole);
    for (int axis = 0; axis < tap.rank(); ++axis) {
      const WindowAxis& along = window.axes[axis];
      const int64_t first = tap[axis] * along.dilation + before[axis + 2] - crops[axis];
      part = b.slice(part, axis + 2, first, first + (x[axis + 3] - 1) * along.stride + 1, along.stride);
    }
  } while (next_index(tap, sizes_of(window)));
  return b.stack(parts, 1);
}

/// Along each axis a resize is a product with a matrix.
ValueId of_resize(const Backward& b, const Resize& resize) {
  const Shape x = b.shape(b.operand(0));
  std::vector<Tensor> targets;
  for (size_t i = 1; i < b.node().operands.size(); ++i) targets.push_back(b.builder()[b.operand(i)].value->tensor());
  ValueId dy = b.dy();
  for (const Resize::Pass& pass : resize.passes({b.dtype(dy), x}, b.shape(dy), targets)) {
    const Resize::Taps& taps = pass.taps;
    const int64_t inputs = x[pass.axis];
    const int64_t outputs = b.shape(dy)[pass.axis];
    std::vector<double> matrix(outputs * inputs);
    for (int64_t i = 0; i < outputs * taps.count; ++i)
      matrix[i / taps.count * inputs + taps.indices[i]] += taps.weights[i];
    for (const int64_t output : taps.extrapolated) std::fill_n(&matrix[output * inputs], inputs, 0);
    const ValueId weights = b.reshaped(b.list(b.dtype(dy), matrix), {outputs, inputs});
    dy = b.move_axis(b.product(b.move_axis(dy, pass.axis, -1), weights), -1, pass.axis);
  }
  return dy;
}

}  // namespace

bool spatial_rule(Backward& b) {
  const Shape x = b.shape(b.operand(0));
  if (const auto* conv = b.as<Conv>()) {
    const Window window = explicit_window(conv->window, x);
    b.give(1, [&] { return of_filters(b, window, conv->groups); });
    b.give(0, [&] { return of_conv_input(b, window, conv->groups); });
  } else if (const auto* pool = b.as<Pool>()) {
    b.give(0, [&] {
      if (pool->kind == Pool::Kind::kMax) return b.emit(MaxPoolGradient{pool->window}, {b.dy(), b.recalled(0)});
      return of_mean_pool(b, explicit_window(pool->window, x), pool->kind == Pool::Kind::kMeanWithPadding);
    });
  } else if (const auto* overlap = b.as<Overlap>(); overlap != nullptr && b.node().operands.size() == 3) {
    b.give(0, [&] { return of_overlap(b, overlap->window); });
  } else if (const auto* resize = b.as<Resize>()) {
    b.give(0, [&] { return of_resize(b, *resize); });
  } else {
    return false;
  }
  return true;
}

}  // namespace sporeling::gradients
