
#include "ir/ops/sampling.h"

#include "formats/onnx/operator_table.h"
#include "formats/onnx/operators/windows.h"

namespace sporeling::onnx {
namespace {

Sample sample_of(const FileNode& node) {
  using enum Resize::Filter;
  using enum Sample::Outside;
  const Attributes& attributes = node.attributes;
  const Sample::Outside mirror = attributes.flag("align_corners") ? kMirrorAtCentres : kMirrorAtBorders;
  return {
      choose<Resize::Filter>(
          attributes, "mode",
          {{"linear", kLinear}, {"bilinear", kLinear}, {"nearest", kNearest}, {"cubic", kCubic}, {"bicubic", kCubic}}),
      choose<Sample::Outside>(attributes, "padding_mode",
                              {{"zeros", kZero}, {"border", kEdge}, {"reflection", mirror}})};
}

ValueId grid_sample(Call& call) {
  const ValueId x = call.input(0);
  const int rank = call.rank(x);
  require(rank >= 3, "its input must have at least 3 axes, not ", rank);
  const ValueId grid = call.widened(call.input(1, rank));
  const ValueId extents = call.cast(call.extents(x, axis_range(2, rank)), call.dtype(grid));
  const ValueId from_corner = call.shifted(call.reversed(grid, rank - 1), 1);
  const ValueId doubled = call.attributes().flag("align_corners") ? call.mul(from_corner, call.shifted(extents, -1))
                                                                  : call.shifted(call.mul(from_corner, extents), -1);
  const ValueId points =
      call.reshape(call.scaled(doubled, 0.5),
                   call.join({call.extent(grid, 0), call.size(grid, 1, rank - 1), call.integers({rank - 2})}));
  const ValueId samples = call.emit(sample_of(call.node()), {x, points});
  return call.reshape(samples, call.join({call.extents(x, {0, 1}), call.extents(grid, axis_range(1, rank - 1))}));
}

ValueId affine_grid(Call& call) {
  const ValueId theta = call.input(0, 3);
  const ValueId extents = call.slice(call.input(1), 0, 2, INT64_MAX);
  const auto rank = static_cast<int>(call.length(extents));
  require(rank == 2 || rank == 3, "its size must have 4 or 5 entries");
  const bool aligns = call.attributes().flag("align_corners");
  std::vector<ValueId> coordinates;
  for (int axis = rank - 1; axis >= 0; --axis) {
    const ValueId count = call.cast(call.at(extents, 0, axis), call.dtype(theta));
    const ValueId doubled =
        call.shifted(call.scaled(call.cast(call.iota(count), call.dtype(theta)), 2), aligns ? 0 : 1);
    const ValueId line =
        call.shifted(call.div(doubled, call.max(call.shifted(count, aligns ? -1 : 0), call.scalar_like(count, 1))), -1);
    coordinates.push_back(call.broadcast(call.along(line, axis, rank), extents));
  }
  coordinates.push_back(call.filled(extents, call.dtype(theta), 1));
  const ValueId moved = call.matmul_transposed(call.flatten(call.stack(coordinates, rank), rank), theta);
  return call.reshape(moved, call.join({call.extent(theta, 0), extents, call.integers({rank})}));
}

/// [taps, places, axes]: where each tap of each place of the window lies, before it is moved.
ValueId tap_coordinates(const Call& call, const Window& window, ValueId places) {
  const auto rank = static_cast<int>(window.axes.size());
  Dims sizes;
  for (const WindowAxis& axis : window.axes) sizes.push_back(axis.size);
  const ValueId shape = call.join({call.integers(sizes), places});
  std::vector<ValueId> coordinates;
  for (int axis = 0; axis < rank; ++axis) {
    const WindowAxis& along = window.axes[axis];
    const ValueId taps = call.sub(call.mul(call.iota(call.integer(along.size)), call.integer(along.dilation)),
                                  call.integer(along.pad_begin));
    const ValueId starts = call.mul(call.iota(call.at(places, 0, axis)), call.integer(along.stride));
    const ValueId sum = call.add(call.along(taps, axis, 2 * rank), call.along(starts, rank + axis, 2 * rank));
    coordinates.push_back(call.flatten(call.broadcast(sum, shape), rank));
  }
  return call.stack(coordinates, 2);
}

ValueId deform_conv(Call& call) {
  const ValueId x = call.input(0);
  const int rank = call.rank(x);
  const ValueId weights = call.input(1, rank);
  const ValueId offsets = call.input(2, rank);
  const Window window = read_filter_window(call, x, weights);
  const ValueId groups = call.integers({call.attributes().integer("group", 1)});
  const ValueId offset_groups = call.integers({call.attributes().integer("offset_group", 1)});
  const ValueId batch = call.extent(x, 0);
  const ValueId images = call.mul(batch, offset_groups);
  const ValueId taps = call.size(weights, 2, rank);
  const ValueId places = call.extents(offsets, axis_range(2, rank));
  const ValueId count = call.size(offsets, 2, rank);

  const ValueId moves =
      call.move_axis(call.reshape(offsets, call.join({images, taps, call.integers({rank - 2}), count})), 2, 3);
  const ValueId points =
      call.regroup(call.add(moves, call.cast(tap_coordinates(call, window, places), call.dtype(x))), {0, -1, rank - 2});
  const ValueId parts = call.reshape(
      x, call.join({images, call.div(call.extent(x, 1), offset_groups), call.extents(x, axis_range(2, rank))}));
  ValueId samples = call.emit(Sample{}, {parts, points});
  if (call.has_input(4))
    samples =
        call.mul(samples, call.reshape(call.input(4), call.join({images, call.integers({1}), call.mul(taps, count)})));

  const ValueId depth = call.size(weights, 1, rank);
  const ValueId filters = call.reshape(weights, call.join({groups, call.div(call.extent(weights, 0), groups), depth}));
  const ValueId sums = call.matmul(filters, call.reshape(samples, call.join({batch, groups, depth, count})));
  const ValueId y = call.reshape(sums, call.join({batch, call.extent(weights, 0), places}));
  return call.has_input(3) ? call.add(y, call.per_channel(call.input(3), y)) : y;
}

PoolRegions::Kind region_kind(const FileNode& node) {
  choose<bool>(node.attributes, "coordinate_transformation_mode", {{"half_pixel", true}, {"output_half_pixel", false}});
  return choose<PoolRegions::Kind>(
      node.attributes, "mode", {{"avg", PoolRegions::Kind::kMeanOfSamples}, {"max", PoolRegions::Kind::kMaxOfSamples}});
}

ValueId roi_align(Call& call) {
  const Attributes& attributes = call.attributes();
  const bool is_shifted =
      attributes.text("coordinate_transformation_mode", call.opset() < 16 ? "" : "half_pixel") == "half_pixel";
  const ValueId regions =
      call.shifted(call.scaled(call.input(1), attributes.real("spatial_scale", 1)), is_shifted ? -0.5 : 0);
  const PoolRegions pool{region_kind(call.node()), attributes.integer("output_height", 1),
                         attributes.integer("output_width", 1), attributes.integer("sampling_ratio", 0),
                         is_shifted ? 0.0F : 1.0F};
  return call.emit(pool, {call.input(0), regions, call.input(2)});
}

ValueId max_roi_pool(Call& call) {
  const std::vector<int64_t> shape = entries(call.attributes(), "pooled_shape", 2, 0);
  const ValueId rows = call.input(1, 2);
  const ValueId regions = call.scaled(call.slice(rows, 1, 1, INT64_MAX), call.attributes().real("spatial_scale", 1));
  return call.emit(PoolRegions{PoolRegions::Kind::kMaxOfElements, shape[0], shape[1], 0, 1},
                   {call.input(0), regions, call.at(rows, 1, 0)});
}

constexpr Operator kOperators[] = {
    {"AffineGrid", 2, in_float32<affine_grid>, "align_corners"},
    {"DeformConv", 5, in_float32<deform_conv>, "dilations group kernel_shape offset_group pads strides"},
    {"GridSample", 2, grid_sample, "align_corners mode padding_mode", screen_by<sample_of>},
    {"MaxRoiPool", 2, in_float32<max_roi_pool>, "pooled_shape spatial_scale"},
    {"RoiAlign", 3, in_float32<roi_align>,
     "coordinate_transformation_mode mode output_height output_width sampling_ratio spatial_scale",
     screen_by<region_kind>},
};

}  // namespace

std::span<const Operator> sampling_operators() { return kOperators; }

}  // namespace sporeling::onnx
