#include "ir/ops/sampling.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "base/error.h"
#include "ir/ops/arithmetic.h"
#include "ir/ops/checks.h"
#include "ir/ops/gather.h"
#include "ir/ops/runs.h"

namespace sporeling {
namespace {

/// Bounds the time that one absurd region can take.
constexpr int64_t kMostSamples = 1 << 12;

/// The elements along one axis that a point blends.
struct Blend {
  int count = 0;
  std::array<int64_t, 4> indices{};
  std::array<double, 4> weights{};

  void add(double index, double weight) {
    indices[count] = static_cast<int64_t>(index);
    weights[count++] = weight;
  }
};

double bring_inside(Sample::Outside outside, double x, double last) {
  if (outside == Sample::Outside::kZero) return x;
  const double margin = outside == Sample::Outside::kMirrorAtBorders ? 0.5 : 0;
  if (const double span = last + 2 * margin; outside != Sample::Outside::kEdge && span > 0) {
    x = std::abs(std::remainder(x + margin, 2 * span)) - margin;
  }
  return std::clamp(x, 0.0, last);
}

Blend blend_at(const Sample& sample, double x, int64_t extent) {
  Blend blend;
  const auto last = static_cast<double>(extent - 1);
  if (extent == 0) return blend;
  const auto add = [&](double index, double weight) {
    index = bring_inside(sample.outside, index, last);
    if (index >= 0 && index <= last) blend.add(index, weight);
  };
  if (sample.filter != Resize::Filter::kCubic) x = bring_inside(sample.outside, x, last);
  const double below = std::floor(x);
  if (sample.filter == Resize::Filter::kNearest) {
    add(std::nearbyint(x), 1);
  } else if (sample.filter == Resize::Filter::kLinear) {
    add(below, 1 - (x - below));
    add(below + 1, x - below);
  } else {
    for (int step = -1; step <= 2; ++step) add(below + step, cubic_weight(std::abs(x - below - step), -0.75));
  }
  return blend;
}

/// One axis of one region.
struct Cells {
  Cells(const PoolRegions& pool, double low, double high, int64_t cells, int64_t input) : extent(input) {
    const bool is_whole = pool.kind == PoolRegions::Kind::kMaxOfElements;
    start = is_whole ? std::round(low) : low;
    side = std::max<double>(is_whole ? std::round(high) - start + 1 : high - low, pool.least_side) /
           static_cast<double>(cells);
    samples = pool.samples > 0 ? pool.samples : as_element<int64_t>(DType::kI64, std::ceil(static_cast<float>(side)));
    if (!is_whole && samples > kMostSamples)
      fail(Fault::kInvalidInput, "a region from ", low, " to ", high, " is too large");
  }

  Blend blend(int64_t cell, int64_t sample) const {
    const double x =
        start + side * (static_cast<double>(cell) + (static_cast<double>(sample) + 0.5) / static_cast<double>(samples));
    if (!(x >= -1 && x <= static_cast<double>(extent))) return {};
    return blend_at({Resize::Filter::kLinear, Sample::Outside::kEdge}, x, extent);
  }

  /// The first element of a cell, or with `is_end` the one after the cell before.
  int64_t border(int64_t cell, bool is_end) const {
    const float offset = static_cast<float>(cell) * static_cast<float>(side);
    return std::clamp<int64_t>(
        as_element<int64_t>(DType::kI64, start + (is_end ? std::ceil(offset) : std::floor(offset))), 0, extent);
  }

  int64_t extent;
  double start = 0;
  double side = 0;
  int64_t samples = 0;
};

/// Sets `pooled` to one cell of consecutive channels, whose first plane starts at element `first`.
void pool_cell(PoolRegions::Kind kind, const Tensor& x, int64_t first, const Cells& down, const Cells& across,
               int64_t row, int64_t column, std::span<double> pooled) {
  const bool is_mean = kind == PoolRegions::Kind::kMeanOfSamples;
  bool is_first = true;
  Block<double> block;
  const std::span<double> values = block.up_to(std::ssize(pooled));
  const auto take = [&](int64_t y, int64_t at, double weight) {
    load_run(x, first + y * across.extent + at, down.extent * across.extent, values);
    for (size_t c = 0; c < pooled.size(); ++c) {
      const double term = weight * values[c];
      pooled[c] = is_mean ? pooled[c] + term : is_first ? term : greatest(pooled[c], term);
    }
    is_first = false;
  };
  std::fill(pooled.begin(), pooled.end(), 0);
  if (kind == PoolRegions::Kind::kMaxOfElements) {
    for (int64_t y = down.border(row, false); y < down.border(row + 1, true); ++y) {
      for (int64_t at = across.border(column, false); at < across.border(column + 1, true); ++at) take(y, at, 1);
    }
    return;
  }
  const double share = is_mean ? 1 / (static_cast<double>(down.samples) * static_cast<double>(across.samples)) : 1;
  for (int64_t i = 0; i < down.samples; ++i) {
    const Blend rows = down.blend(row, i);
    for (int64_t j = 0; j < across.samples; ++j) {
      const Blend columns = across.blend(column, j);
      if (rows.count * columns.count == 0 && x.count() > 0) take(0, 0, 0);
      for (int k = 0; k < rows.count * columns.count; ++k) {
        const int a = k / columns.count;
        const int b = k % columns.count;
        take(rows.indices[a], columns.indices[b], share * rows.weights[a] * columns.weights[b]);
      }
    }
  }
}

}  // namespace

TensorType Sample::infer(Operands operands) const {
  check_count(operands, 2);
  const Operand& x = operands[0];
  check_ordered(x);
  check_float(operands[1]);
  require(x.shape.rank() >= 3, "cannot sample ", x, ", which must be [batch, channels, spatial...]");
  check_shape(operands[1], {x.shape[0], kDynamic, x.shape.rank() - 2}, "points");
  return {x.dtype, {x.shape[0], x.shape[1], operands[1].shape[1]}};
}

void Sample::evaluate(Tensors operands, const Tensor& result) const {
  const Tensor& x = operands[0];
  const Shape extents = x.shape().slice(2, x.shape().rank());
  const int64_t plane = element_count(extents);
  const int64_t channels = result.shape()[1];
  const int64_t points = result.shape()[2];
  std::array<Blend, kMaxRank> blends;
  Block<double> sum_block;
  Block<double> value_block;
  for (int64_t point = 0; point < result.shape()[0] * points; ++point) {
    Shape counts = extents;
    for (int axis = 0; axis < extents.rank(); ++axis) {
      blends[axis] = blend_at(*this, load<double>(operands[1], point * extents.rank() + axis), extents[axis]);
      counts[axis] = blends[axis].count;
    }
    for (int64_t done = 0; done < channels; done += kBlockLength) {
      const int64_t channel = point / points * channels + done;
      const std::span<double> sums = sum_block.up_to(channels - done);
      const std::span<double> values = value_block.up_to(channels - done);
      std::fill(sums.begin(), sums.end(), 0);
      Dims tap = Dims::filled(extents.rank(), 0);
      for (bool has_tap = !counts.contains(0); has_tap; has_tap = next_index(tap, counts)) {
        int64_t offset = 0;
        double weight = 1;
        for (int axis = 0; axis < extents.rank(); ++axis) {
          offset = offset * extents[axis] + blends[axis].indices[tap[axis]];
          weight *= blends[axis].weights[tap[axis]];
        }
        load_run(x, channel * plane + offset, plane, values);
        for (size_t c = 0; c < sums.size(); ++c) sums[c] += weight * values[c];
      }
      store_run(result, channel * points + point % points, points, sums);
    }
  }
}

TensorType PoolRegions::infer(Operands operands) const {
  check_count(operands, 3);
  const Operand& x = operands[0];
  check_float(x);
  check_rank(x, 4, "input");
  check_float(operands[1]);
  check_shape(operands[1], {kDynamic, 4}, "regions");
  check_number(operands[2]);
  check_shape(operands[2], {operands[1].shape[0]}, "regions' images");
  require(height > 0 && width > 0, "cannot pool a region to ", height, " by ", width);
  require_support(samples <= kMostSamples, "a cell has ", samples, " samples a side, and the limit is ", kMostSamples);
  return {x.dtype, {operands[1].shape[0], x.shape[1], height, width}};
}

void PoolRegions::evaluate(Tensors operands, const Tensor& result) const {
  const Tensor& x = operands[0];
  const Shape& shape = x.shape();
  Block<double> block;
  for (int64_t region = 0; region < result.shape()[0]; ++region) {
    const auto side = [&](int which) { return load<double>(operands[1], 4 * region + which); };
    const Cells across(*this, side(0), side(2), width, shape[3]);
    const Cells down(*this, side(1), side(3), height, shape[2]);
    const int64_t image = checked_index(load<int64_t>(operands[2], region), shape[0]);
    for (int64_t channel = 0; channel < shape[1]; channel += kBlockLength) {
      const std::span<double> pooled = block.up_to(shape[1] - channel);
      for (int64_t cell = 0; cell < height * width; ++cell) {
        pool_cell(kind, x, (image * shape[1] + channel) * shape[2] * shape[3], down, across, cell / width, cell % width,
                  pooled);
        store_run(result, (region * shape[1] + channel) * height * width + cell, height * width, pooled);
      }
    }
  }
}

}  // namespace sporeling
