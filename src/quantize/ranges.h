#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "quantize/settings.h"

namespace sporeling::quantize {

/// It holds zero.
struct Interval {
  void include(float x) {
    if (x < low && x > -kFarthest) low = x;
    if (x > high && x < kFarthest) high = x;
  }

  /// Masks stand for infinity by such numbers, and would leave no steps for the rest.
  static constexpr float kFarthest = 1e30F;
  float low = 0;
  float high = 0;
};

/// How the elements that are not zero spread over an interval.
class Histogram {
 public:
  explicit Histogram(Interval whole) : whole_(whole), counts_(kBins) {}

  void add(std::span<const float> elements);
  /// The part of the interval that is worth 256 steps.
  Interval choose(Calibration method) const;

 private:
  static constexpr int64_t kBins = 2048;

  float edge(int64_t bin) const { return whole_.low + (whole_.high - whole_.low) * static_cast<float>(bin) / kBins; }
  Interval between(int64_t first, int64_t end) const;
  Interval without_outliers() const;
  Interval least_divergent() const;
  double divergence(int64_t first, int64_t end) const;

  Interval whole_;
  std::vector<double> counts_;
};

}  // namespace sporeling::quantize
