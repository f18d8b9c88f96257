#include "ir/ops/resize.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/error.h"
#include "base/integers.h"
#include "ir/elements.h"
#include "ir/ops/arithmetic.h"
#include "ir/ops/checks.h"
#include "ir/ops/gather.h"
#include "ir/ops/walk.h"

// Extents and coordinates are rounded to float32 where ONNX Runtime rounds them, since the specification leaves that
// open and results depend on it: 10 times 0.7f is 7 in float32 but less in float64, and nearest neighbours fall
// likewise. But between whole extents, the nearest neighbour is exactly the specification's.

namespace sporeling {
namespace {

/// A coordinate this near to a half is a tie that rounding error has moved.
constexpr double kTieWidth = 1e-6;

int64_t scaled_extent(int64_t input, float scale) {
  require(scale > 0 && std::isfinite(scale), "a scale must be positive and finite, not ", double{scale});
  if (input == kDynamic || scale == 1) return input;
  const float output = static_cast<float>(input) * scale;
  require(output < 0x1p62F, "a size overflows: ", input, " * ", double{scale});
  return static_cast<int64_t>(output);
}

/// Where output `x` lies along the input.
template <typename Real>
Real locate(Resize::Coordinates coordinates, Real x, Real input, Real output, Real scale) {
  switch (coordinates) {
    case Resize::Coordinates::kCrop:
    case Resize::Coordinates::kHalfPixel: break;
    case Resize::Coordinates::kHalfPixelSymmetric: {
      const Real shift = input / 2 * (1 - output / (scale * input));
      return static_cast<Real>(shift + (x + 0.5) / scale - 0.5);
    }
    case Resize::Coordinates::kPytorchHalfPixel:
      if (output == 1) return 0;
      break;
    case Resize::Coordinates::kAlignCorners: return output == 1 ? 0 : x * (input - 1) / (output - 1);
    case Resize::Coordinates::kHalfPixelForNearest: return (x + 0.5F) / scale;
    case Resize::Coordinates::kAsymmetric: return x / scale;
  }
  return (x + 0.5F) / scale - 0.5F;
}

double round_coordinate(Resize::Rounding rounding, double x) {
  switch (rounding) {
    case Resize::Rounding::kHalfDown: return std::ceil(x - 0.5 - kTieWidth);
    case Resize::Rounding::kHalfUp: return std::floor(x + 0.5 + kTieWidth);
    case Resize::Rounding::kFloor: return std::floor(x);
    case Resize::Rounding::kCeil: break;
  }
  return std::ceil(x);
}

/// Appends the taps of the output at coordinate `x`. One that is outside the input reads the edge. The filter is
/// `1 / narrowing` times as wide as usual.
void add_taps(const Resize& resize, double x, int64_t input, double narrowing, Resize::Taps& taps) {
  if (resize.filter == Resize::Filter::kNearest) {
    const auto nearest = static_cast<int64_t>(round_coordinate(resize.rounding, x));
    taps.indices.push_back(std::clamp<int64_t>(nearest, 0, input - 1));
    taps.weights.push_back(1);
    return;
  }
  const double below = std::floor(x);
  const int reach = taps.count / 2;
  for (int step = 1 - reach; step <= reach; ++step) {
    const int64_t index = static_cast<int64_t>(below) + step;
    const double distance = std::abs(x - below - step) * narrowing;
    const double weight = resize.filter == Resize::Filter::kLinear ? std::max(1 - distance, 0.0)
                                                                   : cubic_weight(distance, resize.cubic_coefficient);
    taps.indices.push_back(std::clamp<int64_t>(index, 0, input - 1));
    taps.weights.push_back(resize.exclude_outside && index != taps.indices.back() ? 0 : weight);
  }
  if (!resize.exclude_outside && narrowing == 1) return;
  const auto weights = std::span(taps.weights).last(taps.count);
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= total;
}

bool is_fitted(const Resize& resize, int axis) {
  return resize.fit != Resize::Fit::kStretch && resize.fitted_axes.contains(axis);
}

float scale_of(const Resize& resize, int axis, const Shape& x, const Tensor& target) {
  if (target.dtype() == DType::kF32) return target.elements<const float>()[axis];
  const auto ratio = [&](int64_t of) {
    return static_cast<float>(load<int64_t>(target, of)) / static_cast<float>(x[of]);
  };
  float scale = ratio(axis);
  if (!is_fitted(resize, axis)) return scale;
  for (int64_t other : resize.fitted_axes) {
    scale = resize.fit == Resize::Fit::kNotLarger ? std::min(scale, ratio(other)) : std::max(scale, ratio(other));
  }
  return scale;
}

/// The part of an axis that is resized, as fractions of it.
std::pair<float, float> crop_of(int axis, Tensors targets) {
  if (targets.size() < 2) return {0, 1};
  const auto bounds = targets[1].elements<const float>();
  return {bounds[axis], bounds[bounds.size() / 2 + axis]};
}

bool keeps_axis(const Resize& resize, int axis, const Shape& x, int64_t output, Tensors targets) {
  return x[axis] == output && scale_of(resize, axis, x, targets[0]) == 1 &&
         crop_of(axis, targets) == std::pair(0.0F, 1.0F);
}

}  // namespace

double cubic_weight(double distance, double a) {
  if (distance <= 1) return ((a + 2) * distance - (a + 3)) * distance * distance + 1;
  return distance < 2 ? a * (((distance - 5) * distance + 8) * distance - 4) : 0;
}

void Resize::Pass::evaluate(const Tensor& x, const Tensor& result) const {
  const int64_t extent = result.shape()[axis];
  const AroundAxis around(x.shape(), axis);
  if (taps.count == 1) {
    // Copies, so that every value of every type survives.
    const Tensor indices = Tensor::borrow({DType::kI64, {extent}}, const_cast<int64_t*>(taps.indices.data()));
    Gather{axis}.evaluate(std::array{x, indices}, result);
  }
  for (int64_t line = 0; line < around.lines(); ++line) {
    const int64_t first = line / around.inner * extent * around.inner + line % around.inner;
    for (int64_t output = 0; output < extent && taps.count > 1; ++output) {
      double sum = 0;
      for (int64_t tap = output * taps.count; tap < (output + 1) * taps.count; ++tap) {
        sum += taps.weights[tap] * load<double>(x, around.start_of(line) + taps.indices[tap] * around.inner);
      }
      store(result, first + output * around.inner, is_float(result.dtype()) ? sum : std::nearbyint(sum));
    }
    for (int64_t output : taps.extrapolated) store<double>(result, first + output * around.inner, extrapolation);
  }
}

Resize::Taps Resize::taps(int axis, const Shape& x, int64_t output, Tensors targets) const {
  Taps result;
  if (keeps_axis(*this, axis, x, output, targets)) {
    result.indices.resize(output);
    std::iota(result.indices.begin(), result.indices.end(), int64_t{0});
    result.weights.assign(output, 1);
    return result;
  }
  const auto from = static_cast<float>(x[axis]);
  const auto to = static_cast<float>(output);
  const float scale = scale_of(*this, axis, x, targets[0]);
  const double narrowing = antialias ? std::min(scale, 1.0F) : 1;
  if (filter != Filter::kNearest) {
    const double reach = std::ceil((filter == Filter::kLinear ? 1 : 2) / narrowing);
    require_support(reach < 0x1p29, "an antialiasing filter is too wide");
    result.count = 2 * static_cast<int>(reach);
  }
  check_room_for(checked_mul(checked_mul(output, result.count), sizeof(int64_t) + sizeof(double)));
  result.indices.reserve(output * result.count);
  result.weights.reserve(output * result.count);
  // ONNX's own cases align the corners of the image before its extent is rounded down. ONNX Runtime does so after.
  const bool is_unrounded = coordinates == Coordinates::kAlignCorners && targets[0].dtype() == DType::kF32;
  const float length = is_unrounded ? from * scale : to;
  const bool is_ratio = targets[0].dtype() == DType::kI64 && !is_fitted(*this, axis);
  const auto [start, end] = crop_of(axis, targets);
  for (int64_t o = 0; o < output; ++o) {
    double at = locate(coordinates, static_cast<float>(o), from, length, scale);
    if (filter == Filter::kNearest && (is_ratio || coordinates == Coordinates::kHalfPixelSymmetric)) {
      at = locate<double>(coordinates, o, x[axis], output, is_ratio ? static_cast<double>(output) / x[axis] : scale);
      if (std::abs(at - std::round(at)) < kTieWidth) at = std::round(at);
    }
    if (coordinates == Coordinates::kCrop) {
      at = output > 1 ? start * (from - 1) + static_cast<float>(o) * (end - start) * (from - 1) / (to - 1)
                      : (start + end) * (from - 1) / 2;
      if (!(at >= 0 && at <= from - 1)) {
        result.extrapolated.push_back(o);
        at = 0;
      }
    }
    add_taps(*this, at, x[axis], narrowing, result);
  }
  return result;
}

TensorType Resize::infer(Operands operands) const {
  check_count(operands, coordinates == Coordinates::kCrop ? 3 : 2);
  const Operand& x = operands[0];
  const Operand& target = operands[1];
  const int rank = x.shape.rank();
  if (filter != Filter::kNearest || coordinates == Coordinates::kCrop) check_number(x);
  check_axes(fitted_axes, x.shape);
  if (coordinates == Coordinates::kCrop) {
    require(operands[2].dtype == DType::kF32, "the crop must be float32, not ", operands[2]);
    check_shape(operands[2], {2 * rank}, "crop");
  }
  require((target.dtype == DType::kF32 || target.dtype == DType::kI64) && target.shape.rank() == 1 &&
              may_equal(target.shape[0], rank),
          "resizing ", x, " takes a float32 scale or an int64 extent for each axis, not ", target);
  Shape shape = Dims::filled(rank, kDynamic);
  if (target.value == nullptr) return {x.dtype, shape};

  const Tensor values = target.value->tensor();
  for (int axis = 0; axis < rank; ++axis) {
    if (target.dtype == DType::kF32) {
      shape[axis] = scaled_extent(x.shape[axis], values.elements<const float>()[axis]);
    } else {
      shape[axis] = load<int64_t>(values, axis);
      require(x.shape[axis] == 0 ? shape[axis] == 0 : shape[axis] >= 0, "cannot resize axis ", axis, " of ", x,
              " to an extent of ", shape[axis]);
      if (!is_fitted(*this, axis)) continue;
      const Shape fitted = x.shape.permuted(fitted_axes);
      require(!fitted.contains(0), "an empty image has no aspect ratio to keep");
      const double extent = std::round(scale_of(*this, axis, x.shape, values) * static_cast<float>(x.shape[axis]));
      shape[axis] = is_static(fitted) ? as_element<int64_t>(DType::kI64, extent) : kDynamic;
    }
  }
  return {x.dtype, shape};
}

std::vector<Resize::Pass> Resize::passes(const TensorType& x, const Shape& result, Tensors targets) const {
  std::vector<Pass> all;
  TensorType type = {filter == Filter::kNearest ? x.dtype : DType::kF64, x.shape};
  // Axes that shrink go first, so that no step has more elements than both the input and the result.
  for (const bool shrinking : {true, false}) {
    for (int axis = 0; axis < result.rank(); ++axis) {
      if ((result[axis] < x.shape[axis]) != shrinking || keeps_axis(*this, axis, x.shape, result[axis], targets)) {
        continue;
      }
      type.shape[axis] = result[axis];
      all.push_back({axis, taps(axis, x.shape, result[axis], targets), type, extrapolation});
    }
  }
  if (!all.empty()) all.back().type.dtype = x.dtype;
  return all;
}

void Resize::evaluate(Tensors operands, const Tensor& result) const {
  Tensor current = operands[0];
  for (const Pass& pass : passes(current.type(), result.shape(), operands.subspan(1))) {
    const Tensor next(pass.type);
    pass.evaluate(current, next);
    current = next;
  }
  std::copy_n(current.bytes(), byte_size(result.type()), result.bytes());
}

}  // namespace sporeling
