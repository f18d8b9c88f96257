#include "data/image/warp.h"

#include <cmath>
#include <numbers>

namespace sporeling::data {
namespace {

double radians(double degrees) { return degrees * std::numbers::pi / 180; }

/// Where output pixel (x, y) comes from.
Point source_of(const Matrix& back, double x, double y, const Sampling& sampling) {
  const double steps = sampling.mode == InterpolationMode::kNearestNeighbour ? 1 : 32;
  const double divisor = back[6] * x + back[7] * y + back[8];
  const auto along = [&](const double* row) {
    const double of_x = row[0] * x;
    const double of_y = row[1] * y + row[2];
    if (sampling.is_exact) return (of_x + of_y) / divisor;
    if (back[6] != 0 || back[7] != 0) return std::nearbyint((of_x + of_y) / divisor * steps) / steps;
    constexpr double kFixedPoint = 1024;
    const double fixed = std::nearbyint(of_x / divisor * kFixedPoint) + std::nearbyint(of_y / divisor * kFixedPoint);
    return std::floor(fixed / kFixedPoint * steps + 0.5) / steps;
  };
  return {along(&back[0]), along(&back[3])};
}

/// The weights of `kTaps` neighbouring pixels along one axis.
template <int kTaps>
struct Neighbours {
  explicit Neighbours(double position) {
    position = std::min(0x1p40, std::max(-0x1p40, position));  // NaN too ends up far outside.
    first = static_cast<int64_t>(std::floor(position)) - (kTaps == 4 ? 1 : 0);
    for (int i = 0; i < kTaps; ++i) {
      const double distance = std::abs(static_cast<double>(first + i) - position);
      weights[i] = static_cast<float>(kTaps == 1 ? 1 : kTaps == 2 ? 1 - distance : cubic(distance, -0.75));
    }
  }

  int64_t first;
  std::array<float, kTaps> weights;
};

template <typename T, int kTaps>
void sample(const Image& image, const Image& result, const Matrix& back, const Sampling& sampling) {
  const int64_t channels = image.channels();
  const auto [height, width] = image.size();
  const T* in = image.row<T>(0);
  T* out = result.row<T>(0);
  for (int64_t y = 0; y < result.height(); ++y) {
    for (int64_t x = 0; x < result.width(); ++x) {
      const Point source = source_of(back, static_cast<double>(x), static_cast<double>(y), sampling);
      const Neighbours<kTaps> columns(source[0]);
      const Neighbours<kTaps> rows(source[1]);
      for (int64_t c = 0; c < channels; ++c) {
        float sum = 0;
        for (int i = 0; i < kTaps * kTaps; ++i) {
          const int64_t row = rows.first + i / kTaps;
          const int64_t column = columns.first + i % kTaps;
          const bool is_inside = row >= 0 && row < height && column >= 0 && column < width;
          const float level =
              is_inside ? in[(row * width + column) * channels + c] : sampling.fill[std::min<int64_t>(c, 2)];
          sum += rows.weights[i / kTaps] * columns.weights[i % kTaps] * level;
        }
        *out++ = to_element<T>(sum);
      }
    }
  }
}

/// Takes the three axes and (1, 1, 1) to the four points.
Matrix frame_of(const std::array<Point, 4>& p) {
  Matrix frame = {p[0][0], p[1][0], p[2][0], p[0][1], p[1][1], p[2][1], 1, 1, 1};
  const Matrix back = inverse(frame);
  for (int i = 0; i < 9; ++i)
    frame[i] *= back[i % 3 * 3] * p[3][0] + back[i % 3 * 3 + 1] * p[3][1] + back[i % 3 * 3 + 2];
  return frame;
}

/// The linear part {a, b; c, d} about `centre`, and then `shift`.
Matrix about(Point centre, double a, double b, double c, double d, Point shift) {
  return {a, b, (1 - a) * centre[0] - b * centre[1] + shift[0], c, d, (1 - d) * centre[1] - c * centre[0] + shift[1], 0,
          0, 1};
}

}  // namespace

Matrix inverse(const Matrix& m) {
  const auto at = [&](int row, int column) { return m[row % 3 * 3 + column % 3]; };
  Matrix result;
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column) {
      result[column * 3 + row] =
          at(row + 1, column + 1) * at(row + 2, column + 2) - at(row + 1, column + 2) * at(row + 2, column + 1);
    }
  }
  const double determinant = m[0] * result[0] + m[1] * result[3] + m[2] * result[6];
  check(std::isnormal(determinant), "the transform flattens the image to a line");
  for (double& element : result) element /= determinant;
  return result;
}

Matrix product(const Matrix& a, const Matrix& b) {
  Matrix result = {};
  for (int i = 0; i < 27; ++i) result[i / 3] += a[i / 9 * 3 + i % 3] * b[i % 3 * 3 + i / 3 % 3];
  return result;
}

Matrix affine_matrix(Size size, double degrees, Point shift, double scale, Point shear) {
  const double angle = radians(degrees);
  const double slant = std::tan(radians(shear[0]));
  const double a = std::cos(angle - radians(shear[1])) / std::cos(radians(shear[1]));
  const double c = std::sin(angle - radians(shear[1])) / std::cos(radians(shear[1]));
  return about(centre_of(size), scale * a, scale * (-a * slant - std::sin(angle)), scale * c,
               scale * (std::cos(angle) - c * slant), shift);
}

Matrix perspective_matrix(const std::array<Point, 4>& from, const std::array<Point, 4>& to) {
  return product(frame_of(to), inverse(frame_of(from)));
}

Image warp(const Image& image, const Matrix& forward, Size size, const Sampling& sampling) {
  Image result = image.blank(size);
  const Matrix back = inverse(forward);
  with_element_type(image, [&]<typename T>(T) {
    if (sampling.mode == InterpolationMode::kNearestNeighbour) return sample<T, 1>(image, result, back, sampling);
    if (sampling.mode == InterpolationMode::kCubic) return sample<T, 4>(image, result, back, sampling);
    return sample<T, 2>(image, result, back, sampling);
  });
  return result;
}

Image rotate(const Image& image, double degrees, Point centre, bool expands, const Sampling& sampling) {
  const double cos = std::cos(radians(degrees));
  const double sin = std::sin(radians(degrees));
  const auto width = static_cast<double>(image.width());
  const auto height = static_cast<double>(image.height());
  const double new_width = expands ? width * std::abs(cos) + height * std::abs(sin) : width;
  const double new_height = expands ? width * std::abs(sin) + height * std::abs(cos) : height;
  const Matrix forward = about(centre, cos, sin, -sin, cos, {(new_width - width) / 2, (new_height - height) / 2});
  return warp(image, forward, {std::lrint(new_height), std::lrint(new_width)}, sampling);
}

}  // namespace sporeling::data
