#include "data/vision/steps.h"

namespace sporeling::data {
namespace {

Tensor change_each(const Tensor& images, Random random, const std::function<Tensor(const Tensor&, Random&)>& change) {
  if (images.shape().rank() <= 3 || images.count() == 0) return change(images, random);
  Row changed(images.shape()[0]);
  for (int64_t i = 0; i < std::ssize(changed); ++i) changed[i] = change_each(entry(images, i), random, change);
  return stack(changed);
}

}  // namespace

Step on_tensors_drawing(std::function<Tensor(const Tensor&, Random&)> change) {
  return [change = std::move(change)](Row& row, Random& random) {
    const Random shared(random());
    for (Tensor& column : row) column = change_each(column, shared, change);
  };
}

Step on_images_drawing(std::function<Image(const Image&, Random&)> change) {
  return on_tensors_drawing(
      [change = std::move(change)](const Tensor& x, Random& random) { return change(Image(x), random).tensor(); });
}

Step on_images(std::function<Image(const Image&)> change) {
  return on_images_drawing([change = std::move(change)](const Image& image, Random&) { return change(image); });
}

Size size_from(const std::vector<int32_t>& values, int least, std::string_view name) {
  check(values.size() == 1 || values.size() == 2, name, " must have one number or two");
  return {within(values.front(), least, kLargest, name), within(values.back(), least, kLargest, name)};
}

Colour colour_from(const std::vector<uint8_t>& values) {
  check(values.size() == 1 || values.size() == 3, "the fill value must have one number or three");
  Colour colour;
  for (size_t c = 0; c < colour.size(); ++c) colour[c] = values[c % values.size()];
  return colour;
}

InterpolationMode resize_mode(InterpolationMode mode) { return within(mode, 0, 5, "the interpolation mode"); }

Sampling sampling_from(InterpolationMode mode, const std::vector<uint8_t>& fill) {
  check(resize_mode(mode) < InterpolationMode::kCubicPil, "Pillow's interpolation modes serve for resizing only");
  return {mode, colour_from(fill)};
}

}  // namespace sporeling::data
