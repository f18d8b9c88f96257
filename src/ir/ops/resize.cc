#include "ir/ops/resize.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "base/error.h"
#include "ir/elements.h"
#include "ir/ops/checks.h"
#include "ir/ops/gather.h"
#include "ir/ops/walk.h"

// Extents and coordinates are rounded to float32 where ONNX Runtime rounds them, since the specification leaves that
// open and results depend on it: 10 times 0.7f is 7 in float32 but less in float64, and nearest neighbours fall
// likewise.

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
float locate(Resize::Coordinates coordinates, float x, float input, float output, float scale) {
  switch (coordinates) {
    case Resize::Coordinates::kHalfPixel: break;
    case Resize::Coordinates::kHalfPixelSymmetric: {
      const float shift = input / 2 * (1 - output / (scale * input));
      return static_cast<float>(shift + (x + 0.5) / scale - 0.5);
    }
    case Resize::Coordinates::kPytorchHalfPixel:
      if (output == 1) return 0;
      break;
    case Resize::Coordinates::kAlignCorners: return output == 1 ? 0 : x * (input - 1) / (output - 1);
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

/// Keys' cubic convolution kernel, for a distance of at most two.
double cubic_weight(double distance, double a) {
  if (distance <= 1) return ((a + 2) * distance - (a + 3)) * distance * distance + 1;
  return a * (((distance - 5) * distance + 8) * distance - 4);
}

/// Appends the taps of the output at coordinate `x`. One that is outside the input reads the edge.
void add_taps(const Resize& resize, double x, int64_t input, Resize::Taps& taps) {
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
    const double distance = std::abs(x - below - step);
    const double weight =
        resize.filter == Resize::Filter::kLinear ? 1 - distance : cubic_weight(distance, resize.cubic_coefficient);
    taps.indices.push_back(std::clamp<int64_t>(index, 0, input - 1));
    taps.weights.push_back(resize.exclude_outside && index != taps.indices.back() ? 0 : weight);
  }
  if (!resize.exclude_outside) return;
  const auto weights = std::span(taps.weights).last(taps.count);
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= total;
}

bool keeps_axis(int axis, int64_t input, int64_t output, const Tensor& target) {
  return input == output && (target.dtype() == DType::kI64 || load<double>(target, axis) == 1);
}

}  // namespace

void Resize::Pass::evaluate(const Tensor& x, const Tensor& result) const {
  const int64_t extent = result.shape()[axis];
  if (taps.count == 1) {
    // Copies, so that every value of every type survives.
    const Tensor indices = Tensor::borrow({DType::kI64, {extent}}, const_cast<int64_t*>(taps.indices.data()));
    return Gather{axis}.evaluate(std::array{x, indices}, result);
  }
  const AroundAxis around(x.shape(), axis);
  int64_t position = 0;
  for (int64_t outer = 0; outer < around.outer; ++outer) {
    for (int64_t output = 0; output < extent; ++output) {
      for (int64_t inner = 0; inner < around.inner; ++inner) {
        double sum = 0;
        for (int64_t tap = output * taps.count; tap < (output + 1) * taps.count; ++tap) {
          const int64_t source = (outer * around.extent + taps.indices[tap]) * around.inner + inner;
          sum += taps.weights[tap] * load<double>(x, source);
        }
        store(result, position++, is_float(result.dtype()) ? sum : std::nearbyint(sum));
      }
    }
  }
}

Resize::Taps Resize::taps(int axis, int64_t input, int64_t output, const Tensor& target) const {
  Taps result;
  if (keeps_axis(axis, input, output, target)) {
    result.indices.resize(output);
    std::iota(result.indices.begin(), result.indices.end(), int64_t{0});
    result.weights.assign(output, 1);
    return result;
  }
  const auto from = static_cast<float>(input);
  const auto to = static_cast<float>(output);
  const float scale = target.dtype() == DType::kI64 ? to / from : target.elements<const float>()[axis];
  if (filter != Filter::kNearest) result.count = filter == Filter::kLinear ? 2 : 4;
  result.indices.reserve(output * result.count);
  result.weights.reserve(output * result.count);
  for (int64_t o = 0; o < output; ++o) {
    add_taps(*this, locate(coordinates, static_cast<float>(o), from, to, scale), input, result);
  }
  return result;
}

TensorType Resize::infer(Operands operands) const {
  check_count(operands, 2);
  const Operand& x = operands[0];
  const Operand& target = operands[1];
  const int rank = x.shape.rank();
  if (filter != Filter::kNearest) check_number(x);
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
    }
  }
  return {x.dtype, shape};
}

std::vector<Resize::Pass> Resize::passes(const TensorType& x, const Shape& result, const Tensor& target) const {
  std::vector<Pass> all;
  TensorType type = {filter == Filter::kNearest ? x.dtype : DType::kF64, x.shape};
  // Axes that shrink go first, so that no step has more elements than both the input and the result.
  for (const bool shrinking : {true, false}) {
    for (int axis = 0; axis < result.rank(); ++axis) {
      if ((result[axis] < x.shape[axis]) != shrinking || keeps_axis(axis, x.shape[axis], result[axis], target))
        continue;
      type.shape[axis] = result[axis];
      all.push_back({axis, taps(axis, x.shape[axis], result[axis], target), type});
    }
  }
  if (!all.empty()) all.back().type.dtype = x.dtype;
  return all;
}

void Resize::evaluate(Tensors operands, const Tensor& result) const {
  Tensor current = operands[0];
  for (const Pass& pass : passes(current.type(), result.shape(), operands[1])) {
    const Tensor next(pass.type);
    pass.evaluate(current, next);
    current = next;
  }
  std::copy_n(current.bytes(), byte_size(result.type()), result.bytes());
}

}  // namespace sporeling
