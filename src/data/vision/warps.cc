#include <cmath>

#include "data/vision/steps.h"
#include "include/dataset/vision.h"

namespace sporeling::data {
namespace {

using Numbers = std::vector<float>;

/// The ranges for x and y, of which y's is zero if it is left out.
std::array<Range, 2> ranges_of(const Numbers& values, double most, std::string_view name) {
  check(values.size() == 2 || values.size() == 4, name, " must have two numbers or four");
  return {range_of(Numbers{values[0], values[1]}, -most, most, name),
          values.size() == 4 ? range_of(Numbers{values[2], values[3]}, -most, most, name) : Range{0, 0}};
}

Step moving(const Numbers& degrees, const Numbers& translation, const Numbers& scale, const Numbers& shear,
            const Sampling& sampling) {
  return on_images_drawing([sampling, angle = range_of(degrees, -360, 360, "the angle"),
                            shift = ranges_of(translation, 1, "the translation"),
                            zoom = range_of(scale, 0, kLargest, "the scale"),
                            slant = ranges_of(shear, 180, "the shear")](const Image& image, Random& random) {
    const double turn = angle.draw(random);
    const double factor = zoom.draw(random);
    const Point by = {shift[0].draw(random) * static_cast<double>(image.width()),
                      shift[1].draw(random) * static_cast<double>(image.height())};
    return warp(image, affine_matrix(image.size(), turn, by, factor, {slant[0].draw(random), slant[1].draw(random)}),
                image.size(), sampling);
  });
}

Step rotating(const Numbers& degrees, bool expands, const Numbers& centre, const Sampling& sampling) {
  check(centre.empty() || centre.size() == 2, "the centre must be two numbers");
  return on_images_drawing(
      [=, angle = range_of(degrees, -kLargest, kLargest, "the angle")](const Image& image, Random& random) {
        return rotate(image, angle.draw(random), centre.empty() ? centre_of(image.size()) : Point{centre[0], centre[1]},
                      expands, sampling);
      });
}

std::array<Point, 4> corners_from(const std::vector<std::vector<int32_t>>& points) {
  check(points.size() == 4 && std::ranges::all_of(points, [](const auto& point) { return point.size() == 2; }),
        "there must be four points of two numbers");
  std::array<Point, 4> corners;
  for (int i = 0; i < 8; ++i) corners[i / 2][i % 2] = points[i / 2][i % 2];
  return corners;
}

/// What `upright` does to the points of an image of `size`.
Matrix upright_matrix(Size size, int orientation) {
  const auto right = static_cast<double>((orientation > 4 ? size.height : size.width) - 1);
  const auto bottom = static_cast<double>((orientation > 4 ? size.width : size.height) - 1);
  const int turn = (orientation - 1) % 4;
  const double across = turn == 1 || turn == 2 ? 1 : 0;
  const double down = turn >= 2 ? 1 : 0;
  const Matrix flips = {1 - 2 * across, 0, across * right, 0, 1 - 2 * down, down * bottom, 0, 0, 1};
  return orientation > 4 ? product(flips, {0, 1, 0, 1, 0, 0, 0, 0, 1}) : flips;
}

Row letterbox(const Image& image, Size frame, int orientation) {
  const auto height = static_cast<double>(orientation > 4 ? image.width() : image.height());
  const auto width = static_cast<double>(orientation > 4 ? image.height() : image.width());
  const double scale = std::min(static_cast<double>(frame.height) / height, static_cast<double>(frame.width) / width);
  const double left = (static_cast<double>(frame.width) - width * scale) / 2;
  const double top = (static_cast<double>(frame.height) - height * scale) / 2;
  const Matrix forward = product({scale, 0, left, 0, scale, top, 0, 0, 1}, upright_matrix(image.size(), orientation));
  const Image fitted =
      warp(Image(cast(image.tensor(), DType::kF32)), forward, frame, {InterpolationMode::kLinear, {}, true});
  return {fitted.tensor(), cast(tensor_of(DType::kF64, {3}, std::vector{scale, left, top}), DType::kF32),
          cast(Tensor::copy_of({DType::kF64, {2, 3}}, inverse(forward).data()), DType::kF32)};
}

std::vector<double> gaussian(int64_t size, double sigma) {
  check(size % 2 == 1, "a kernel's size must be odd");
  if (within(sigma, 0, kLargest, "sigma") == 0) sigma = 0.15 * static_cast<double>(size) + 0.35;
  std::vector<double> kernel(size);
  const int64_t middle = size / 2;
  for (int64_t i = 0; i < size; ++i) kernel[i] = std::exp(-std::pow(static_cast<double>(i - middle) / sigma, 2) / 2);
  return kernel;
}

}  // namespace
}  // namespace sporeling::data

namespace mindspore::dataset::vision {

using namespace sporeling::data;

Affine::Affine(float_t degrees, const std::vector<float>& translation, float scale, const std::vector<float>& shear,
               InterpolationMode interpolation, const std::vector<uint8_t>& fill_value)
    : TensorTransform(transform("Affine", [&] {
        check(translation.size() == 2 && shear.size() == 2, "the translation and the shear must each be two numbers");
        const auto fixed = [](const Numbers& pair) { return Numbers{pair[0], pair[0], pair[1], pair[1]}; };
        return moving({degrees}, fixed(translation), {scale == 0 ? 1 : scale}, fixed(shear),
                      sampling_from(interpolation, fill_value));
      })) {}

RandomAffine::RandomAffine(const std::vector<float_t>& degrees, const std::vector<float_t>& translate_range,
                           const std::vector<float_t>& scale_range, const std::vector<float_t>& shear_ranges,
                           InterpolationMode interpolation, const std::vector<uint8_t>& fill_value)
    : TensorTransform(transform("RandomAffine", [&] {
        return moving(degrees, translate_range, scale_range, shear_ranges, sampling_from(interpolation, fill_value));
      })) {}

Rotate::Rotate(FixRotationAngle angle_id)
    : TensorTransform(transform("Rotate", [&] {
        return on_images([orientation = static_cast<int>(within(angle_id, 1, 8, "the orientation"))](
                             const Image& image) { return upright(image, orientation); });
      })) {}

Rotate::Rotate(float degrees, InterpolationMode resample, bool expand, const std::vector<float>& center,
               const std::vector<uint8_t>& fill_value)
    : TensorTransform(transform(
          "Rotate", [&] { return rotating({degrees}, expand, center, sampling_from(resample, fill_value)); })) {}

RandomRotation::RandomRotation(const std::vector<float>& degrees, InterpolationMode resample, bool expand,
                               const std::vector<float>& center, const std::vector<uint8_t>& fill_value)
    : TensorTransform(transform("RandomRotation", [&] {
        return rotating(degrees.size() == 1 ? Numbers{-degrees[0], degrees[0]} : degrees, expand, center,
                        sampling_from(resample, fill_value));
      })) {}

Perspective::Perspective(const std::vector<std::vector<int32_t>>& start_points,
                         const std::vector<std::vector<int32_t>>& end_points, InterpolationMode interpolation)
    : TensorTransform(transform("Perspective", [&] {
        return on_images([forward = perspective_matrix(corners_from(start_points), corners_from(end_points)),
                          sampling = sampling_from(interpolation, {0})](const Image& image) {
          return warp(image, forward, image.size(), sampling);
        });
      })) {}

ResizePreserveAR::ResizePreserveAR(int32_t height, int32_t width, int32_t img_orientation)
    : TensorTransform(transform("ResizePreserveAR", [&] {
        return [frame = size_from({height, width}),
                orientation = std::max(within(img_orientation, 0, 8, "the orientation"), 1)](Row& row, Random&) {
          expect_columns(row, 1);
          row = letterbox(Image(row[0]), frame, orientation);
        };
      })) {}

GaussianBlur::GaussianBlur(const std::vector<int32_t>& kernel_size, const std::vector<float>& sigma)
    : TensorTransform(transform("GaussianBlur", [&] {
        const auto [x_size, y_size] = size_from(kernel_size);
        check(sigma.size() == 1 || sigma.size() == 2, "sigma must have one number or two");
        return on_images([across = gaussian(x_size, sigma[0]),
                          down = gaussian(y_size, sigma.back() > 0 ? sigma.back() : sigma[0])](const Image& image) {
          return convolve(image, down, across);
        });
      })) {}

}  // namespace mindspore::dataset::vision
