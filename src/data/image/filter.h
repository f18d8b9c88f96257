#pragma once

#include "data/image/moves.h"

// Resizing and blurring, which are one separable filter with different weights.

namespace sporeling::data {

using mindspore::dataset::InterpolationMode;

/// The cubic convolution kernel, whose slope at 1 is `a`.
double cubic(double distance, double a);

Image resize(const Image& image, Size size, InterpolationMode mode);

/// Each kernel has an odd length. The border is reflected.
Image convolve(const Image& image, std::span<const double> vertical, std::span<const double> horizontal);

}  // namespace sporeling::data
