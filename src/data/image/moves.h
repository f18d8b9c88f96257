#pragma once

#include "data/image/image.h"
#include "include/dataset/constants.h"

// What only moves pixels, and so serves every element type.

namespace sporeling::data {

using mindspore::dataset::BorderType;

/// The index within `extent` that stands for `index`, or -1 for the fill value.
int64_t border_index(int64_t index, int64_t extent, BorderType border);

/// Any rectangle: it crops where that lies within the image, and pads where it does not.
Image window(const Image& image, const Rectangle& area, BorderType border = BorderType::kConstant,
             const Colour& fill = {});
/// Fails unless the rectangle lies within the image.
Image crop(const Image& image, const Rectangle& area);

/// Pixel (y, x) of the result is the image's (rows[y], columns[x]), or `fill` where either is -1.
Image pick(const Image& image, std::span<const int64_t> rows, std::span<const int64_t> columns,
           const Colour& fill = {});

Image flip(const Image& image, bool vertically, bool horizontally);
/// Undoes an EXIF orientation of 1 to 8.
Image upright(const Image& image, int orientation);

/// Writes into `target`, which nobody else may hold. What falls outside it is left out.
void paste(const Image& target, const Image& patch, int64_t top, int64_t left);
Image erase(const Image& image, const Rectangle& area, const Colour& fill);

Tensor channels_first(const Image& image);
/// Of [channels, height, width], or [height, width].
Image channels_last(const Tensor& planes);

}  // namespace sporeling::data
