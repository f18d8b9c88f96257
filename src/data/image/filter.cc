#include "data/image/filter.h"

#include <cmath>
#include <cstring>
#include <numeric>

namespace sporeling::data {
namespace {

/// For each output along one axis, the weights of a run of inputs.
struct Taps {
  struct Run {
    int64_t first;
    int64_t count;
    size_t weights;
  };

  /// Adds an output with `weight(i)` for the inputs `first` to `last`. The border folds in those past an end, and the
  /// weights are scaled to a sum of one.
  template <typename Weight>
  void add(int64_t first, int64_t last, int64_t extent, BorderType border, const Weight& weight) {
    Run run = {extent, 0, weights.size()};
    int64_t end = 0;
    double sum = 0;
    for (int64_t i = first; i <= last; ++i) {
      run.first = std::min(run.first, border_index(i, extent, border));
      end = std::max(end, border_index(i, extent, border) + 1);
      sum += weight(i);
    }
    run.count = end - run.first;
    weights.resize(run.weights + run.count);
    for (int64_t i = first; i <= last; ++i)
      weights[run.weights + border_index(i, extent, border) - run.first] += static_cast<float>(weight(i) / sum);
    runs.push_back(run);
    longest = std::max(longest, run.count);
  }

  std::vector<Run> runs;
  std::vector<float> weights;
  int64_t longest = 0;
};

int64_t floor_of(double x) { return static_cast<int64_t>(std::floor(x)); }

Taps resize_taps(int64_t from, int64_t to, InterpolationMode mode, bool image_shrinks) {
  const double scale = 1 / (static_cast<double>(to) / static_cast<double>(from));
  const bool is_pillow = mode == InterpolationMode::kCubicPil || mode == InterpolationMode::kLinearPil;
  const bool is_cubic = mode == InterpolationMode::kCubicPil || mode == InterpolationMode::kCubic;
  const double stretch = is_pillow ? std::max(scale, 1.0) : 1;
  const double reach = (is_cubic ? 2 : 1) * stretch;
  Taps taps;
  for (int64_t out = 0; out < to; ++out) {
    const double begin = static_cast<double>(out) * scale;
    if (mode == InterpolationMode::kArea && image_shrinks) {
      taps.add(floor_of(begin), floor_of(begin + scale), from, BorderType::kEdge,
               [&](double i) { return std::min(i + 1, begin + scale) - std::max(i, begin); });
      continue;
    }
    double centre = begin + scale / 2 - 0.5;
    if (mode == InterpolationMode::kArea) {  // OpenCV blends only the outputs that straddle two inputs.
      const double beyond = static_cast<double>(out + 1) -
                            (std::floor(begin) + 1) * (static_cast<double>(to) / static_cast<double>(from));
      centre = std::floor(begin) + (beyond <= 0 ? 0 : beyond - std::floor(beyond));
    }
    // Pillow leaves out what lies past the edge, where OpenCV repeats the edge.
    const int64_t first = std::max(floor_of(centre - reach) + 1, is_pillow ? 0 : INT64_MIN);
    const int64_t last = std::min(floor_of(centre + reach), is_pillow ? from - 1 : INT64_MAX);
    taps.add(first, last, from, BorderType::kEdge, [&](double i) {
      const double distance = std::abs(i - centre) / stretch;
      return is_cubic ? cubic(distance, is_pillow ? -0.5 : -0.75) : 1 - distance;
    });
  }
  return taps;
}

using Four = float __attribute__((vector_size(16)));
constexpr int64_t kSlack = 4;  ///< Rows have this many floats to spare, so that channels can go by fours.

void filter_row(const float* in, float* out, const Taps& taps, int64_t channels) {
  for (const Taps::Run& run : taps.runs) {
    const float* weights = &taps.weights[run.weights];
    for (int64_t c = 0; c < channels; c += 4) {
      const float* from = in + run.first * channels + c;
      Four sum = {};
      for (int64_t i = 0; i < run.count; ++i, from += channels) {
        Four pixel;
        std::memcpy(&pixel, from, sizeof pixel);
        sum += weights[i] * pixel;
      }
      std::memcpy(out + c, &sum, sizeof sum);
    }
    out += channels;
  }
}

/// Filters along the rows, and then down the columns. Only the rows that one output row needs are kept.
template <typename T>
Image filter(const Image& image, const Taps& down, const Taps& across, bool rounds_between) {
  Image result = image.blank({std::ssize(down.runs), std::ssize(across.runs)});
  const int64_t in_length = image.width() * image.channels();
  const int64_t length = result.width() * image.channels();
  std::vector<float> in(in_length + kSlack);
  std::vector<float> kept(down.longest * (length + kSlack));
  std::vector<int64_t> kept_rows(down.longest, -1);
  std::vector<float> sums(length);
  for (int64_t y = 0; y < result.height(); ++y) {
    const Taps::Run& run = down.runs[y];
    std::ranges::fill(sums, 0.0F);
    for (int64_t source = run.first; source < run.first + run.count; ++source) {
      float* row = &kept[source % down.longest * (length + kSlack)];
      if (std::exchange(kept_rows[source % down.longest], source) != source) {
        std::copy_n(image.row<T>(source), in_length, in.begin());
        filter_row(in.data(), row, across, image.channels());
        if (rounds_between) std::transform(row, row + length, row, [](float x) { return rounded<T>(x); });
      }
      const float weight = down.weights[run.weights + source - run.first];
      for (int64_t i = 0; i < length; ++i) sums[i] += weight * row[i];
    }
    std::ranges::transform(sums, result.row<T>(y), [](float x) { return to_element<T>(x); });
  }
  return result;
}

Image filter(const Image& image, const Taps& down, const Taps& across, bool rounds_between) {
  return with_element_type(image, [&]<typename T>(T) { return filter<T>(image, down, across, rounds_between); });
}

std::vector<int64_t> nearest(int64_t from, int64_t to) {
  const double scale = 1 / (static_cast<double>(to) / static_cast<double>(from));
  std::vector<int64_t> indices(to);
  for (int64_t i = 0; i < to; ++i) indices[i] = std::min(floor_of(static_cast<double>(i) * scale), from - 1);
  return indices;
}

Taps kernel_taps(int64_t extent, std::span<const double> kernel) {
  const int64_t reach = std::ssize(kernel) / 2;
  Taps taps;
  for (int64_t out = 0; out < extent; ++out) {
    taps.add(out - reach, out + reach, extent, BorderType::kReflect,
             [&](int64_t i) { return kernel[i - out + reach]; });
  }
  return taps;
}

}  // namespace

double cubic(double distance, double a) {
  const double x = std::abs(distance);
  if (x < 1) return ((a + 2) * x - (a + 3)) * x * x + 1;
  return x < 2 ? a * (((x - 5) * x + 8) * x - 4) : 0;
}

Image resize(const Image& image, Size size, InterpolationMode mode) {
  if (size == image.size()) return image;
  expect_size(size);
  if (mode == InterpolationMode::kNearestNeighbour)
    return pick(image, nearest(image.height(), size.height), nearest(image.width(), size.width));
  const bool shrinks = size.height <= image.height() && size.width <= image.width();
  // Pillow keeps bytes between its passes, which cuts off the cubic's overshoot, so their order shows.
  const bool is_pillow = mode >= InterpolationMode::kCubicPil;
  if (is_pillow && size.width != image.width() &&
      image.height() - size.height > 2 * std::max<int64_t>(image.width() - size.width, 0)) {
    return resize(resize(image, {size.height, image.width()}, mode), size, mode);
  }
  return filter(image, resize_taps(image.height(), size.height, mode, shrinks),
                resize_taps(image.width(), size.width, mode, shrinks), is_pillow);
}

Image convolve(const Image& image, std::span<const double> vertical, std::span<const double> horizontal) {
  return filter(image, kernel_taps(image.height(), vertical), kernel_taps(image.width(), horizontal), false);
}

}  // namespace sporeling::data
