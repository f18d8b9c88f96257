#include "quantize/ranges.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace sporeling::quantize {

namespace {

constexpr int64_t kSteps = 256;
/// The share of the elements that is left out at each end.
constexpr double kOutliers = 1e-5;

}  // namespace

void Histogram::add(std::span<const float> elements) {
  const double per_unit = kBins / (double{whole_.high} - whole_.low);
  for (const float x : elements) {
    if (x != 0 && x >= whole_.low && x <= whole_.high)
      ++counts_[std::min(static_cast<int64_t>((x - whole_.low) * per_unit), kBins - 1)];
  }
}

Interval Histogram::choose(Calibration method) const {
  if (whole_.low == whole_.high || method == Calibration::kMinMax) return whole_;
  return method == Calibration::kKl ? least_divergent() : without_outliers();
}

Interval Histogram::between(int64_t first, int64_t end) const {
  return {std::min(edge(first), 0.0F), std::max(edge(end), 0.0F)};
}

Interval Histogram::without_outliers() const {
  const double allowed = kOutliers * std::accumulate(counts_.begin(), counts_.end(), 0.0);
  int64_t first = 0;
  int64_t end = kBins;
  for (double dropped = 0; first + 1 < end && (dropped += counts_[first]) <= allowed;) ++first;
  for (double dropped = 0; first + 1 < end && (dropped += counts_[end - 1]) <= allowed;) --end;
  return between(first, end);
}

/// Of the counts that 256 steps over those bins can tell apart, from the true ones with what is clipped piled at the
/// ends.
double Histogram::divergence(int64_t first, int64_t end) const {
  std::vector<double> piled(counts_.begin() + first, counts_.begin() + end);
  const double inside = std::accumulate(piled.begin(), piled.end(), 0.0);
  const double all = std::accumulate(counts_.begin(), counts_.end(), 0.0);
  piled.front() += std::accumulate(counts_.begin(), counts_.begin() + first, 0.0);
  piled.back() += std::accumulate(counts_.begin() + end, counts_.end(), 0.0);
  double total = 0;
  for (int64_t step = 0; step < kSteps; ++step) {
    const int64_t from = (end - first) * step / kSteps;
    const int64_t to = (end - first) * (step + 1) / kSteps;
    const std::span<const double> own = std::span(piled).subspan(from, to - from);
    const auto used = static_cast<double>(std::ssize(own) - std::ranges::count(own, 0.0));
    const double merged = std::accumulate(counts_.begin() + first + from, counts_.begin() + first + to, 0.0);
    // A step that holds only clipped elements counts as holding a small part of one.
    for (const double count : own)
      total += count > 0 ? count / all * std::log(count / all / (std::max(merged / used, 1e-2) / inside)) : 0;
  }
  // Clipping nearly everything into one step would seem to lose nothing.
  return inside >= 0.99 * all ? total : INFINITY;
}

Interval Histogram::least_divergent() const {
  const float reach = std::max(whole_.high, -whole_.low);
  const auto bin_at = [&](float x) {
    return std::clamp<int64_t>(std::llround((x - whole_.low) / (whole_.high - whole_.low) * kBins), 0, kBins);
  };
  Interval best = whole_;
  double least = INFINITY;
  for (int64_t kept = kBins; kept >= kSteps; kept -= 16) {
    const float limit = reach * static_cast<float>(kept) / kBins;
    const int64_t first = bin_at(-limit);
    const int64_t end = bin_at(limit);
    if (const double each = end - first >= kSteps ? divergence(first, end) : INFINITY; each < least) {
      least = each;
      best = between(first, end);
    }
  }
  return best;
}

}  // namespace sporeling::quantize
