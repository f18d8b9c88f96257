#include "ir/ops/resize.h"

#include <algorithm>

#include "formats/onnx/operator_table.h"

namespace sporeling::onnx {
namespace {

using enum Resize::Coordinates;
using enum Resize::Filter;
using enum Resize::Fit;
using enum Resize::Rounding;

Resize read_attributes(const FileNode& node) {
  const Attributes& attributes = node.attributes;
  return {
      .filter =
          choose<Resize::Filter>(attributes, "mode", {{"nearest", kNearest}, {"linear", kLinear}, {"cubic", kCubic}}),
      .coordinates = choose<Resize::Coordinates>(attributes, "coordinate_transformation_mode",
                                                 {{"half_pixel", kHalfPixel},
                                                  {"half_pixel_symmetric", kHalfPixelSymmetric},
                                                  {"pytorch_half_pixel", kPytorchHalfPixel},
                                                  {"align_corners", kAlignCorners},
                                                  {"asymmetric", kAsymmetric},
                                                  {"tf_crop_and_resize", kCrop},
                                                  {"tf_half_pixel_for_nn", kHalfPixelForNearest}}),
      .rounding = choose<Resize::Rounding>(
          attributes, "nearest_mode",
          {{"round_prefer_floor", kHalfDown}, {"round_prefer_ceil", kHalfUp}, {"floor", kFloor}, {"ceil", kCeil}}),
      .cubic_coefficient = attributes.real("cubic_coeff_a", -0.75F),
      .exclude_outside = attributes.flag("exclude_outside"),
      .antialias = attributes.flag("antialias"),
      .extrapolation = attributes.real("extrapolation_value", 0),
      .fit = choose<Resize::Fit>(attributes, "keep_aspect_ratio_policy",
                                 {{"stretch", kStretch}, {"not_larger", kNotLarger}, {"not_smaller", kNotSmaller}}),
  };
}

bool only_grows(const Call& call, ValueId scales) {
  if (!call.is_constant(scales)) return false;
  const std::vector<double> factors = call.numbers(scales);
  return std::all_of(factors.begin(), factors.end(), [](double factor) { return factor >= 1; });
}

/// Upsample, and Resize before operator set 11. The nearest element is the one below where an axis grows, and the one
/// above where it shrinks.
ValueId upsample(Call& call) {
  const bool has_attribute = call.attributes().has("scales");
  const ValueId scales = has_attribute ? call.list(DType::kF32, call.attributes().reals("scales")) : call.input(1);
  require(call.dtype(scales) == DType::kF32, "its scales must be float32, not ", call.dtype(scales));
  Resize resize{read_attributes(call.node()).filter, kAsymmetric, kFloor};
  if (resize.filter != kNearest || only_grows(call, scales)) return call.emit(resize, {call.input(0), scales});
  const ValueId one = call.scalar_like(scales, 1);
  const ValueId grown = call.emit(resize, {call.input(0), call.binary(BinaryKind::kMax, scales, one)});
  resize.rounding = kCeil;
  return call.emit(resize, {grown, call.binary(BinaryKind::kMin, scales, one)});
}

ValueId resize(Call& call) {
  if (call.opset() < 11) return upsample(call);
  const ValueId x = call.input(0);
  // In operator set 11 the scales cannot be left out, so an empty list stands for none.
  const auto is_given = [&](size_t index) { return call.has_input(index) && call.length(call.input(index)) > 0; };
  const bool has_sizes = is_given(3);
  require(has_sizes != is_given(2), "it needs either scales or sizes");
  ValueId target = call.input(has_sizes ? 3 : 2);
  require(call.dtype(target) == (has_sizes ? DType::kI64 : DType::kF32), "its ", has_sizes ? "sizes" : "scales",
          " cannot be ", call.dtype(target));
  const int rank = call.rank(x);
  const bool has_axes = call.attributes().has("axes");
  const Dims axes = has_axes ? checked_axes(Dims(call.attributes().integers("axes")), rank) : Dims::iota(rank);
  const auto all = [&](double value) { return call.list(DType::kF32, std::vector<double>(rank, value)); };
  if (has_axes) target = call.spread(target, axes, has_sizes ? call.shape_of(x) : all(1));
  Resize primitive = read_attributes(call.node());
  primitive.fitted_axes = axes;
  if (primitive.coordinates != kCrop) return call.emit(primitive, {x, target});
  const ValueId crop = call.cast(call.input(1, 1), DType::kF32);
  const ValueId starts = call.spread(call.part(crop, 0, 0, 2), axes, all(0));
  return call.emit(primitive, {x, target, call.join({starts, call.spread(call.part(crop, 0, 1, 2), axes, all(1))})});
}

constexpr Operator kOperators[] = {
    {"Resize", 4, resize,
     "antialias axes coordinate_transformation_mode cubic_coeff_a exclude_outside extrapolation_value "
     "keep_aspect_ratio_policy mode nearest_mode",
     screen_by<read_attributes>},
    {"Upsample", 2, upsample, "mode scales", screen_by<read_attributes>},
};

}  // namespace

std::span<const Operator> resize_operators() { return kOperators; }

}  // namespace sporeling::onnx
