#include <algorithm>
#include <cmath>

#include "formats/detection.h"
#include "formats/layers.h"
#include "formats/ms/operator_table.h"
#include "ir/ops/gather.h"
#include "ir/ops/ordering.h"
#include "ir/ops/resize.h"
#include "ir/ops/sampling.h"

namespace sporeling::ms {
namespace {

Resize::Filter filter_of(const Call& call) {
  const int64_t method = call.options().integer("method");
  require(method <= 2, "its method is unknown");
  return method == 0 ? Resize::Filter::kLinear : method == 1 ? Resize::Filter::kNearest : Resize::Filter::kCubic;
}

/// The second input has sizes or scales, for the spatial axes or for all. One integer is Caffe's zoom.
ValueId new_extents(const Call& call, ValueId x) {
  if (!call.has_input(1))
    return call.integers({call.options().integer("new_height"), call.options().integer("new_width")});
  const ValueId old = call.extents(x, {2, 3});
  ValueId given = call.flat(call.input(1));
  if (call.length(given) == 1) return call.shifted(call.mul(call.shifted(old, -1), call.cast(given, DType::kI64)), 1);
  if (call.length(given) == 4) given = call.pick(given, Dims{1, 2});
  if (is_float(call.dtype(given))) given = round_half_away(call, call.mul(given, call.cast(old, call.dtype(given))));
  return call.cast(given, DType::kI64);
}

ValueId resize(Call& call) {
  using enum Resize::Coordinates;
  using enum Resize::Rounding;
  const Options& options = call.options();
  const int64_t transform = options.integer("coordinate_transform_mode");
  const int64_t rounding = options.integer("nearest_mode");
  require(transform <= 2 && rounding <= 4, "its coordinate_transform_mode or nearest_mode is unknown");
  const Resize primitive{
      .filter = filter_of(call),
      .coordinates = std::array{kAsymmetric, kAlignCorners, kHalfPixel}[transform],
      .rounding = std::array{transform == 1 ? kHalfUp : kFloor, kHalfDown, kHalfUp, kFloor, kCeil}[rounding],
      .cubic_coefficient = static_cast<float>(options.real("cubic_coeff")),
      .exclude_outside = options.flag("exclude_outside")};
  const ValueId x = call.image(call.input(0, 4));
  return call.from_image(call.emit(primitive, {x, call.join({call.extents(x, {0, 1}), new_extents(call, x)})}));
}

/// (images, boxes as shares of the sides, the image of each, the crops' size)
ValueId crop_and_resize(Call& call) {
  const ValueId images = call.gather(call.channels_first(call.input(0, 4)), call.index_list(2));
  const ValueId boxes = call.input(1, 2);
  const ValueId size = call.index_list(3);
  const ValueId grid = call.join({call.extent(boxes, 0), size});
  const auto real = [&](ValueId x) { return call.cast(x, call.dtype(boxes)); };
  std::vector<ValueId> places;
  ValueId is_inside = call.builder().scalar(DType::kBool, 1);
  for (const int axis : {0, 1}) {
    const auto side = [&](int64_t column) { return call.along(call.at(boxes, 1, column), 0, 3); };
    const ValueId count = call.pick(size, Dims{axis});
    const ValueId last = real(call.shifted(call.extent(images, 2 + axis), -1));
    const ValueId steps = call.along(real(call.iota(count)), 1 + axis, 3);
    const ValueId reach = call.mul(call.mul(steps, call.sub(side(2 + axis), side(axis))), last);
    const ValueId spaced = call.add(call.mul(side(axis), last), call.div(reach, real(call.shifted(count, -1))));
    const ValueId middle = call.mul(call.scaled(call.add(side(axis), side(2 + axis)), 0.5), last);
    const ValueId at =
        places.emplace_back(call.broadcast(call.select(call.less(call.integer(1), count), spaced, middle), grid));
    is_inside = call.both(is_inside, call.both(call.at_most(call.scalar_like(at, 0), at), call.at_most(at, last)));
  }
  const ValueId points = call.reshape(
      call.stack(places, 3), call.join({call.extent(boxes, 0), call.size(places[0], 1, 3), call.integers({2})}));
  const ValueId samples = call.emit(Sample{filter_of(call), Sample::Outside::kEdge}, {images, points});
  const ValueId crops = call.reshape(call.channels_last(samples), call.join({grid, call.extent(images, 1)}));
  return call.select(call.unsqueeze(is_inside, {3}), crops,
                     call.scalar_like(crops, call.options().real("extrapolation_value")));
}

/// A region is its image's number, top, left, bottom and right.
ValueId pool_regions(Call& call) {
  const Options& options = call.options();
  const ValueId rows = call.input(1, 2);
  const ValueId regions = call.scaled(call.gather(rows, call.integers({2, 1, 4, 3}), 1), options.real("scale"));
  const PoolRegions pool{PoolRegions::Kind::kMaxOfElements, options.integer("pooled_h"), options.integer("pooled_w"), 0,
                         1};
  return call.from_image(call.emit(pool, {call.image(call.input(0, 4)), regions, call.at(rows, 1, 0)}));
}

/// Half of the width and of the height of each box round a cell, in the image's pixels.
std::vector<double> half_sides(const Options& options) {
  constexpr size_t kMaxSizes = 64;
  const std::vector<double>& least = options.list("min_sizes");
  const std::vector<double>& most = options.list("max_sizes");
  require(least.size() <= kMaxSizes && options.list("aspect_ratios").size() <= kMaxSizes &&
              (most.empty() || most.size() == least.size()),
          "its sizes do not fit together");
  std::vector<double> ratios = {1};
  for (const double ratio : options.list("aspect_ratios")) {
    if (std::ranges::any_of(ratios, [&](double other) { return std::abs(other - ratio) < 1e-6; })) continue;
    ratios.push_back(ratio);
    if (options.flag("flip")) ratios.push_back(1 / ratio);
  }
  std::vector<double> sides;
  for (size_t i = 0; i < least.size(); ++i) {
    for (const double ratio : ratios) {
      sides.insert(sides.end(), {least[i] * std::sqrt(ratio) / 2, least[i] / std::sqrt(ratio) / 2});
      if (ratio == 1 && !most.empty()) sides.insert(sides.end(), 2, std::sqrt(least[i] * most[i]) / 2);
    }
  }
  return sides;
}

/// An SSD detector's anchors for a feature map, and after them their variances.
ValueId prior_boxes(Call& call) {
  const Options& options = call.options();
  const ValueId map = call.input(0, 4);
  const auto real = [&](ValueId x) { return call.cast(x, DType::kF32); };
  const auto given_or = [&](std::string_view width, std::string_view height, ValueId fallback) {
    const ValueId given = call.list(DType::kF32, std::array{options.real(width), options.real(height)});
    return call.select(call.less(call.scalar_like(given, 0), given), given, fallback);
  };
  const ValueId cells = real(call.extents(map, {2, 1}));
  const ValueId image =
      given_or("image_size_w", "image_size_h", real(call.extents(call.input(call.has_input(1) ? 1 : 0, 4), {2, 1})));
  const ValueId halves = call.div(call.regroup(call.list(DType::kF32, half_sides(options)), {-1, 2}),
                                  given_or("step_w", "step_h", call.div(image, cells)));
  const auto positions = [&](int axis) {
    return call.broadcast(call.along(call.iota(call.extent(map, axis)), axis - 1, 3),
                          call.join({call.extents(map, {1, 2}), call.integers({1})}));
  };
  const ValueId centres = call.shifted(real(call.stack({positions(2), positions(1)}, 3)), options.real("offset"));
  ValueId boxes =
      call.concatenate({call.div(call.sub(centres, halves), cells), call.div(call.add(centres, halves), cells)}, 3);
  if (options.flag("clip")) boxes = call.unary(UnaryKind::kClamp, boxes, 0, 1);
  const ValueId variances = call.broadcast(call.list(DType::kF32, options.list("variances")), call.shape_of(boxes));
  return call.regroup(call.stack({boxes, variances}, 0), {1, -1, 1, 2});
}

/// Gives rows of batch, class and box, or only the boxes if the inputs have no batch.
ValueId non_max_suppression(Call& call) {
  const auto batched = [&](ValueId x) { return call.unsqueeze(x, axis_range(0, 3 - call.rank(x))); };
  ValueId boxes = batched(call.input(0));
  if (call.options().flag("center_point_box")) {
    const ValueId halves = call.scaled(call.slice(boxes, 2, 2, 4), 0.5);
    boxes = call.concatenate(
        {call.sub(call.slice(boxes, 2, 0, 2), halves), call.add(call.slice(boxes, 2, 0, 2), halves)}, 2);
  }
  const auto setting = [&](size_t index) { return call.has_input(index) ? call.input(index) : call.integer(0); };
  const ValueId chosen = call.emit(Suppress{}, {boxes, batched(call.input(1)), setting(2), setting(3), setting(4)});
  const ValueId places = nonzero_indices(call, call.at_most(call.integer(0), chosen));
  const ValueId kept = call.emit(GatherParts{}, {chosen, places});
  if (call.rank(call.input(0)) < 3) return call.as_indices(kept);
  return call.as_indices(call.concatenate({call.slice(places, 1, 0, 2), call.unsqueeze(kept, {1})}, 1));
}

ValueId post_process(Call& call) {
  Options options = call.options();
  const std::vector<double> scales = options.list("scale");
  require(scales.size() == 4, "it has ", scales.size(), " scales");
  for (size_t i = 0; i < scales.size(); ++i)
    options.set(concat(std::string_view("hwxy").substr(i, 1), "_scale"), {scales[i]});
  return call.set_outputs(detect_objects(call, options, call.input(0, 3), call.input(1, 3), call.input(2, 2)));
}

constexpr Operator kOperators[] = {
    {"CropAndResize", crop_and_resize, "method:b extrapolation_value:f"},
    {"DetectionPostProcess", post_process,
     "format:- input_size:- scale:F nms_iou_threshold:f nms_score_threshold:f max_detections:l detections_per_class:l "
     "max_classes_per_detection:l num_classes:l use_regular_nms:b out_quantized:-",
     Trait::kNone, 4},
    {"NonMaxSuppression", non_max_suppression, "center_point_box:l"},
    {"PriorBox", prior_boxes,
     "min_sizes:L max_sizes:L aspect_ratios:F variances:F image_size_w:l image_size_h:l step_w:f step_h:f clip:b "
     "flip:b "
     "offset:f"},
    {"ROIPooling", pool_regions, "pooled_h:l pooled_w:l scale:f"},
    {"Resize", resize,
     "format:i method:b new_height:l new_width:l preserve_aspect_ratio:! coordinate_transform_mode:b cubic_coeff:f "
     "exclude_outside:l extrapolation_value:- nearest_mode:b"},
};

}  // namespace

std::span<const Operator> vision_operators() { return kOperators; }

}  // namespace sporeling::ms
