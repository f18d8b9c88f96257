#pragma once

#include "data/core/operation.h"
#include "data/image/warp.h"

// What the image transforms share: their steps' shapes, and the reading of their arguments.

namespace sporeling::data {

/// Changes every image of every column, each with the same draws. Axes before the last three are a batch.
Step on_tensors_drawing(std::function<Tensor(const Tensor&, Random&)> change);
Step on_images_drawing(std::function<Image(const Image&, Random&)> change);
Step on_images(std::function<Image(const Image&)> change);

struct Range {
  double low;
  double high;

  double draw(Random& random) const { return random.uniform(low, high); }
};

/// Of {low, high}, or of one number for both.
template <typename T>
Range range_of(const std::vector<T>& values, double least, double most, std::string_view name) {
  check(values.size() == 1 || values.size() == 2, name, " must have one number or two");
  const Range range = {static_cast<double>(within(values.front(), least, most, name)),
                       static_cast<double>(within(values.back(), least, most, name))};
  check(range.low <= range.high, name, " must have its lower bound first");
  return range;
}

/// Of {height, width}, or of one number for both.
Size size_from(const std::vector<int32_t>& values, int least = 1, std::string_view name = "the size");
Colour colour_from(const std::vector<uint8_t>& values);
InterpolationMode resize_mode(InterpolationMode mode);
Sampling sampling_from(InterpolationMode mode, const std::vector<uint8_t>& fill);

}  // namespace sporeling::data
