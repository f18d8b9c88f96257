#include "quantize/weights.h"

#include <algorithm>
#include <cmath>

#include "ir/elements.h"
#include "ir/ops/quantization.h"

namespace sporeling::quantize {

namespace {

struct Steps {
  /// Less the zero point.
  [[gnu::always_inline]] float nearest(float x) const {
    constexpr float kRounder = 0x1.8p23F;  // Adding it leaves no fraction.
    return std::clamp(x * inverse, low - zero_point, high - zero_point) + kRounder - kRounder;
  }

  float low;
  float high;
  float scale = 1;
  float inverse = 1;
  float zero_point = 0;
  double error = INFINITY;  ///< The sum of the squares.
};

/// The steps that span `share` of the way to the extremes, which lie on both sides of zero.
Steps spanning(Steps steps, float least, float most, float share, float least_scale, const WeightFormat& format) {
  if (!format.is_signed) {
    steps.scale = (most - least) * share / steps.high;
  } else if (format.bits >= 8) {
    steps.scale = std::max(most, -least) / steps.high;
  } else {
    // Among so few steps, the one more below zero counts.
    steps.scale = std::max(most / std::max(steps.high, 1.0F), least / steps.low) * share;
  }
  steps.scale = std::max(steps.scale, least_scale);
  steps.inverse = 1 / steps.scale;
  if (!format.is_signed) steps.zero_point = most > least ? std::rint(-least / (most - least) * steps.high) : 0;
  return steps;
}

/// Below 8 bits it pays to clip the extremes for finer steps, so the error is what is made least.
Steps fit(std::span<const float> weights, const IntegerRange& range, float least_scale, const WeightFormat& format) {
  const auto [least, most] = std::ranges::minmax(weights);
  const int trials = format.bits >= 8 ? 1 : format.bits >= 4 ? 8 : 24;
  Steps best = {static_cast<float>(range.low), static_cast<float>(range.high)};
  for (int trial = 0; trial < trials; ++trial) {
    Steps steps = spanning(best, std::min(least, 0.0F), std::max(most, 0.0F), 1 - 0.03F * static_cast<float>(trial),
                           least_scale, format);
    double error = 0;
    for (const float x : weights) {
      const double difference = steps.nearest(x) * steps.scale - x;
      error += difference * difference;
    }
    steps.error = error;
    if (error < best.error) best = steps;
  }
  return best;
}

DType storage_of(const WeightFormat& format) {
  using enum DType;
  if (format.bits <= 4) return format.is_signed ? kI4 : kU4;
  if (format.bits <= 8) return format.is_signed ? kI8 : kU8;
  return format.is_signed ? kI16 : kU16;
}

}  // namespace

QuantizedWeights quantize_weights(const Tensor& weights, const WeightFormat& format) {
  const Shape& shape = weights.shape();
  Shape shared = Shape::filled(shape.rank(), 1);
  if (format.by_row) shared[0] = shape[0];
  if (format.by_row && format.block > 0 && shape.rank() == 2 && shape[1] % format.block == 0)
    shared[1] = shape[1] / format.block;
  const DType dtype = storage_of(format);
  const Tensor elements({dtype, shape});
  const QuantizedForm form = {std::make_shared<Constant>(elements), dense_strides(shape), Tensor({DType::kF32, shared}),
                              Tensor({dtype, shared}), format.bits};

  const std::span<const float> all = weights.elements<const float>();
  const int64_t length = weights.count() / element_count(shared);
  double error = 0;
  double norm = 0;
  for (int64_t part = 0; part * length < std::ssize(all); ++part) {
    const float least_scale =
        std::max(format.by_row && !format.least_scales.empty() ? format.least_scales[part] : 0, 1e-30F);
    const Steps steps = fit(all.subspan(part * length, length), IntegerRange(dtype, format.bits), least_scale, format);
    store(form.scales, part, double{steps.scale});
    store(form.zero_points, part, static_cast<int64_t>(steps.zero_point));
    for (int64_t i = part * length; i < (part + 1) * length; ++i) {
      store(elements, i, static_cast<int64_t>(steps.nearest(all[i]) + steps.zero_point));
      norm += double{all[i]} * all[i];
    }
    error += steps.error;
  }
  return {std::make_shared<Constant>(shape, form), error > 0 ? std::sqrt(error / norm) : 0};
}

}  // namespace sporeling::quantize
