#include "ir/ops/spatial.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "base/error.h"
#include "base/integers.h"
#include "base/small_floats.h"
#include "ir/ops/arithmetic.h"
#include "ir/ops/checks.h"
#include "ir/ops/runs.h"

namespace sporeling {
namespace {

constexpr int kFirstSpatialAxis = 2;

Shape spatial_part(const Shape& shape) { return shape.slice(kFirstSpatialAxis, shape.rank()); }

/// x's shape with a spatial extent for each place of the window.
Shape slide(const Window& window, const Operand& x) {
  window.check();
  require(!window.axes.empty() && std::ssize(window.axes) == x.shape.rank() - kFirstSpatialAxis, "a window of ",
          window.axes.size(), " axes does not suit ", x, ", which must be [batch, channels, spatial...]");
  Shape shape = x.shape;
  for (int axis = kFirstSpatialAxis; axis < shape.rank(); ++axis) {
    shape[axis] = window.output_extent(axis - kFirstSpatialAxis, shape[axis]);
  }
  return shape;
}

/// A window on one channel of one image of a static input.
class Plane {
 public:
  Plane(const Window& window, const Shape& x) : extents_(spatial_part(x)) {
    for (int axis = 0; axis < rank(); ++axis) axes_[axis] = window.resolve(axis, extents_[axis]);
  }

  static constexpr int64_t kPadding = -1;

  int rank() const { return extents_.rank(); }
  int64_t size() const { return element_count(extents_); }

  /// The element that `tap` reads for `output`, or `kPadding`.
  int64_t offset_of(const Dims& output, const Dims& tap) const {
    int64_t offset = 0;
    for (int axis = 0; axis < rank(); ++axis) {
      const int64_t index = start_of(output, axis) + tap[axis] * axes_[axis].dilation;
      if (index < 0 || index >= extents_[axis]) return kPadding;
      offset = offset * extents_[axis] + index;
    }
    return offset;
  }

  /// Calls `body(offset)` for each tap inside the input, and returns their number. It visits none in the padding, of
  /// which there may be billions.
  template <typename Body>
  int64_t for_each_inside(const Dims& output, const Body& body) const {
    Dims first = output;
    Shape counts = output;
    for (int axis = 0; axis < rank(); ++axis) {
      first[axis] = taps_before(0, output, axis);
      counts[axis] = taps_before(extents_[axis], output, axis) - first[axis];
    }
    Dims step = Dims::filled(rank(), 0);
    Dims tap = first;
    for (bool has_tap = !counts.contains(0); has_tap; has_tap = next_index(step, counts)) {
      for (int axis = 0; axis < rank(); ++axis) tap[axis] = first[axis] + step[axis];
      body(offset_of(output, tap));
    }
    return element_count(counts);
  }

  double count_taps_with_padding(const Dims& output) const {
    double count = 1;
    for (int axis = 0; axis < rank(); ++axis) {
      count *= static_cast<double>(taps_before(extents_[axis] + axes_[axis].pad_end, output, axis));
    }
    return count;
  }

 private:
  int64_t start_of(const Dims& output, int axis) const {
    return output[axis] * axes_[axis].stride - axes_[axis].pad_begin;
  }

  int64_t taps_before(int64_t index, const Dims& output, int axis) const {
    const int64_t distance = std::max<int64_t>(index - start_of(output, axis), 0);
    return std::min(ceil_div(distance, axes_[axis].dilation), axes_[axis].size);
  }

  Shape extents_;
  std::array<WindowAxis, kMaxRank> axes_;
};

/// One group of one image of a convolution, as a matrix product: each output pixel's patch, which is its window in
/// every input channel, times each output channel's weights.
struct Group {
  const Tensor& x;
  const Tensor& weights;
  const Plane& plane;
  int64_t x_first;

  /// Sets `sums` to one pixel of the output channels from `first_channel` on.
  void convolve(const Dims& pixel, int64_t first_channel, std::span<double> sums) const {
    const Shape window = spatial_part(weights.shape());
    const int64_t depth = weights.shape()[1] * element_count(window);
    const int64_t plane_size = plane.size();
    int64_t plane_first = x_first;
    Dims tap = Dims::filled(plane.rank(), 0);
    Block<double> block;
    std::fill(sums.begin(), sums.end(), 0);
    for (int64_t k = 0; k < depth; k += kBlockLength) {
      const std::span<double> patch = block.up_to(depth - k);
      for (double& value : patch) {
        const int64_t offset = plane.offset_of(pixel, tap);
        value = offset == Plane::kPadding ? 0 : load<double>(x, plane_first + offset);
        if (!next_index(tap, window)) plane_first += plane_size;
      }
      for (int64_t j = 0; j < std::ssize(sums); ++j)
        sums[j] += dot_run(patch, weights, (first_channel + j) * depth + k);
    }
  }
};

/// Pools the window of `pixel` in the plane that starts at element `x_first`.
template <Wide T>
T pool_window(Pool::Kind kind, const Plane& plane, const Dims& pixel, const Tensor& x, int64_t x_first) {
  const bool is_max = kind == Pool::Kind::kMax;
  std::optional<T> so_far;
  const int64_t count = plane.for_each_inside(pixel, [&](int64_t offset) {
    const T value = load<T>(x, x_first + offset);
    so_far = !so_far ? value : is_max ? greatest(*so_far, value) : plus(*so_far, value);
  });
  const DType dtype = x.dtype();
  if (!so_far) return is_max ? as_element<T>(dtype, -largest_finite(is_float(dtype) ? dtype : DType::kF64)) : 0;
  const T total = *so_far;
  if constexpr (std::same_as<T, double>) {
    if (kind == Pool::Kind::kMean) return total / static_cast<double>(count);
    if (kind == Pool::Kind::kMeanWithPadding) return total / plane.count_taps_with_padding(pixel);
  }
  return total;
}

}  // namespace

TensorType Conv::infer(Operands operands) const {
  check_count(operands, 2);
  const Operand& x = operands[0];
  const Shape& weights = operands[1].shape;
  check_number(x);
  check_same_dtype(x, operands[1]);
  Shape shape = slide(window, x);
  require(weights.rank() == shape.rank(), "the weights ", weights, " and the input ", x.shape, " differ in rank");
  for (int axis = kFirstSpatialAxis; axis < shape.rank(); ++axis) {
    const int64_t size = window.axes[axis - kFirstSpatialAxis].size;
    require(may_equal(weights[axis], size), "axis ", axis, " of the weights ", weights,
            " does not match the window's size of ", size);
  }
  require(groups >= 1, "the number of groups must be positive, not ", groups);
  require(weights[0] == kDynamic || weights[0] % groups == 0, "the output channels of the weights ", weights,
          " do not divide into ", groups, " groups");
  const int64_t channels = weights[1] == kDynamic ? kDynamic : checked_mul(weights[1], groups);
  require(may_equal(x.shape[1], channels), "the input ", x.shape, " has ", x.shape[1], " channels, but the weights ",
          weights, " take ", channels);
  shape[1] = weights[0];
  return {x.dtype, shape};
}

void Conv::evaluate(Tensors operands, const Tensor& result) const {
  const Tensor& x = operands[0];
  const Tensor& weights = operands[1];
  const Plane plane(window, x.shape());
  const Shape pixels = spatial_part(result.shape());
  const int64_t pixel_count = element_count(pixels);
  const int64_t outputs = weights.shape()[0] / groups;
  Block<double> block;
  for (int64_t part = 0; part < x.shape()[0] * groups; ++part) {
    const Group group{x, weights, plane, part * weights.shape()[1] * plane.size()};
    for (int64_t channel = 0; channel < outputs; channel += kBlockLength) {
      const std::span<double> sums = block.up_to(outputs - channel);
      Dims pixel = Dims::filled(plane.rank(), 0);
      int64_t position = (part * outputs + channel) * pixel_count;
      do {
        group.convolve(pixel, part % groups * outputs + channel, sums);
        store_run(result, position++, pixel_count, sums);
      } while (next_index(pixel, pixels));
    }
  }
}

double Conv::flops(Operands operands, const Shape& result) const {
  const Shape& weights = operands[1].shape;
  const int64_t depth = element_count(weights.slice(1, weights.rank()));
  return 2 * static_cast<double>(element_count(result)) * static_cast<double>(depth);
}

TensorType Pool::infer(Operands operands) const {
  check_count(operands, 1);
  const Operand& x = operands[0];
  check_number(x);
  if (kind != Kind::kMax) check_float(x);
  return {x.dtype, slide(window, x)};
}

void Pool::evaluate(Tensors operands, const Tensor& result) const {
  const Tensor& x = operands[0];
  const Plane plane(window, x.shape());
  const Shape pixels = spatial_part(result.shape());
  with_wide_type(x.dtype(), [&]<Wide T>(T) {
    int64_t position = 0;
    for (int64_t channel = 0; channel < x.shape()[0] * x.shape()[1]; ++channel) {
      const int64_t x_first = channel * plane.size();
      Dims pixel = Dims::filled(plane.rank(), 0);
      do {
        store(result, position++, pool_window<T>(kind, plane, pixel, x, x_first));
      } while (next_index(pixel, pixels));
    }
  });
}

TensorType PoolPositions::infer(Operands operands) const {
  return {DType::kI64, Pool{Pool::Kind::kMax, window}.infer(operands).shape};
}

void PoolPositions::evaluate(Tensors operands, const Tensor& result) const {
  const Tensor& x = operands[0];
  const Plane plane(window, x.shape());
  const Shape pixels = spatial_part(result.shape());
  Dims pixel = Dims::filled(plane.rank(), 0);
  int64_t x_first = 0;
  for (int64_t& position : result.elements<int64_t>()) {
    position = -1;
    plane.for_each_inside(pixel, [&](int64_t offset) {
      const auto value = load<double>(x, x_first + offset);
      if (position < 0 || value > load<double>(x, position) || std::isnan(value)) position = x_first + offset;
    });
    if (!next_index(pixel, pixels)) x_first += plane.size();
  }
}

}  // namespace sporeling
