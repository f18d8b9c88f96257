#pragma once

#include "data/image/filter.h"

namespace sporeling::data {

/// Row-major, and takes (x, y, 1) to a multiple of (x', y', 1). Pixels are centred on whole coordinates.
using Matrix = std::array<double, 9>;
using Point = std::array<double, 2>;

/// Fails if there is none.
Matrix inverse(const Matrix& m);
Matrix product(const Matrix& a, const Matrix& b);

/// Clockwise about the centre, with angles in degrees and the shift in pixels.
Matrix affine_matrix(Size size, double degrees, Point shift, double scale, Point shear);
/// Takes four points to four others.
Matrix perspective_matrix(const std::array<Point, 4>& from, const std::array<Point, 4>& to);

struct Sampling {
  InterpolationMode mode = InterpolationMode::kNearestNeighbour;
  Colour fill = {};
  bool is_exact = false;  ///< Otherwise positions are rounded to a 32nd of a pixel, as OpenCV's are.
};

/// Moves the image's points by `forward`.
Image warp(const Image& image, const Matrix& forward, Size size, const Sampling& sampling);

/// Anticlockwise. With `expands` the result is large enough for the whole image.
Image rotate(const Image& image, double degrees, Point centre, bool expands, const Sampling& sampling);

inline Point centre_of(Size size) {
  return {static_cast<double>(size.width - 1) / 2, static_cast<double>(size.height - 1) / 2};
}

}  // namespace sporeling::data
