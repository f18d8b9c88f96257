#pragma once

#include "data/image/image.h"

// What changes each pixel's colour. MindSpore computes these with OpenCV, and they round where that does.

namespace sporeling::data {

/// Channel c of the result is the image's `order[c]`, or opaque for -1.
Image reorder_channels(const Image& image, std::span<const int64_t> order);
/// Of the first three channels, as [height, width].
Image grey(const Image& image, bool is_bgr = false);

/// `share` of the first and the rest of the second, which has the same type.
Tensor blend(const Tensor& first, const Tensor& second, float share);

Image adjust_brightness(const Image& image, float factor);
Image adjust_contrast(const Image& image, float factor);
Image adjust_saturation(const Image& image, float factor);
Image adjust_sharpness(const Image& image, float factor);
Image adjust_hue(const Image& image, float turn);
Image adjust_gamma(const Image& image, float gamma, float gain);
Image add_colour(const Image& image, const Colour& colour);

Image invert(const Image& image);
Image posterize(const Image& image, int bits);
/// Equal bounds have no upper one.
Image solarize(const Image& image, float low, float high);
Image auto_contrast(const Image& image, float cutoff_percent, std::span<const uint32_t> ignored);
Image equalize(const Image& image);

}  // namespace sporeling::data
