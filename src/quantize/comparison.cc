#include "quantize/comparison.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "ir/elements.h"
#include "ir/ops/walk.h"

namespace sporeling::quantize {

namespace {

/// The relative error of fewer elements is mostly chance.
constexpr int64_t kLeastElements = 64;

struct Squares {
  void add(double actual, double expected) {
    const bool is_same = actual == expected || (std::isnan(actual) && std::isnan(expected));
    if (!is_same) difference += std::isfinite(actual - expected) ? (actual - expected) * (actual - expected) : INFINITY;
    if (std::isfinite(expected)) norm += expected * expected;
  }
  double relative() const { return difference > 0 ? std::sqrt(difference / norm) : 0; }

  double difference = 0;
  double norm = 0;
};

/// The shortest axis but the batch's, if what lies across it in one sample is enough to tell.
std::optional<int> channel_axis(const Shape& shape) {
  std::optional<int> found;
  for (int axis = 1; axis < shape.rank(); ++axis) {
    if (!found || shape[axis] < shape[*found]) found = axis;
  }
  return found && element_count(shape.slice(1, shape.rank())) / shape[*found] >= kLeastElements ? found : std::nullopt;
}

}  // namespace

std::vector<OutputDistance> compare(std::span<const std::vector<Tensor>> actual,
                                    std::span<const std::vector<Tensor>> expected) {
  std::vector<OutputDistance> distances(expected.empty() ? 0 : expected[0].size());
  for (size_t output = 0; output < distances.size(); ++output) {
    Squares whole;
    std::vector<Squares> channels;
    for (size_t sample = 0; sample < expected.size(); ++sample) {
      const Tensor& got = actual[sample][output];
      const Tensor& wanted = expected[sample][output];
      if (got.shape() != wanted.shape()) whole.difference = INFINITY;
      if (got.shape() != wanted.shape() || wanted.count() == 0) continue;
      const std::optional<int> axis = channel_axis(wanted.shape());
      const AroundAxis around(axis ? wanted.shape() : Shape{1}, axis.value_or(0));
      if (axis) channels.resize(std::max<size_t>(channels.size(), around.extent));
      for (int64_t i = 0, count = wanted.count(); i < count; ++i) {
        const bool is_text = wanted.dtype() == DType::kString;
        const double x = is_text ? static_cast<double>(got.string_at(i) == wanted.string_at(i)) : load<double>(got, i);
        const double y = is_text ? 1 : load<double>(wanted, i);
        whole.add(x, y);
        if (axis) channels[i / around.inner % around.extent].add(x, y);
      }
    }
    distances[output] = {whole.relative(), whole.relative()};
    for (const Squares& channel : channels) {
      if (channel.norm > 0)
        distances[output].worst_channel = std::max(distances[output].worst_channel, channel.relative());
    }
  }
  return distances;
}

double largest(std::span<const OutputDistance> distances) {
  return distances.empty() ? 0 : std::ranges::max(distances, {}, &OutputDistance::worst_channel).worst_channel;
}

}  // namespace sporeling::quantize
