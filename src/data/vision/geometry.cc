#include <cmath>

#include "data/image/codecs.h"
#include "data/vision/scene.h"
#include "include/dataset/vision.h"

namespace sporeling::data {
namespace {

using Integers = std::vector<int32_t>;

SceneChange resizing(const Integers& values, InterpolationMode mode) {
  return [size = size_from(values), is_shorter_side = values.size() == 1, mode = resize_mode(mode)](Scene& scene,
                                                                                                    Random&) {
    const auto [height, width] = scene.image().size();
    const int64_t shorter = std::min(height, width);
    scene.resize(is_shorter_side ? Size{height * size.height / shorter, width * size.width / shorter} : size, mode);
  };
}

SceneChange resizing_somehow(const Integers& size) {
  std::array<SceneChange, 4> modes;
  for (int i = 0; i < 4; ++i) modes[i] = resizing(size, static_cast<InterpolationMode>(i));
  return [modes](Scene& scene, Random& random) { modes[random.below(4)](scene, random); };
}

SceneChange flipping(bool vertically, float probability = 1) {
  return [vertically, probability = within(probability, 0, 1, "the probability")](Scene& scene, Random& random) {
    if (random.chance(probability)) scene.flip(vertically);
  };
}

SceneChange padding_by(const Integers& padding, const std::vector<uint8_t>& fill, BorderType border) {
  check(padding.size() == 1 || padding.size() == 2 || padding.size() == 4,
        "the padding must have one number, two or four");
  const auto side = [&](size_t i) -> int64_t {
    return within(padding[i % padding.size()], 0, kLargest, "the padding");
  };
  const Rectangle growth = {-side(1), -side(0), {side(1) + side(3), side(0) + side(2)}};
  return [growth, colour = colour_from(fill), border = within(border, 0, 3, "the border type")](Scene& scene, Random&) {
    const auto [height, width] = scene.image().size();
    scene.pad({growth.top, growth.left, {height + growth.size.height, width + growth.size.width}}, border, colour);
  };
}

Rectangle anywhere(Size size, Size whole, Random& random) {
  const auto offset = [&](int64_t room) { return random.below(std::max<int64_t>(room, 0) + 1); };
  return {offset(whole.height - size.height), offset(whole.width - size.width), size};
}

SceneChange cropping_anywhere(const Integers& values, const Integers& padding, bool pads_if_needed,
                              const std::vector<uint8_t>& fill, BorderType border) {
  return [=, size = size_from(values), pad = padding_by(padding, fill, border), colour = colour_from(fill)](
             Scene& scene, Random& random) {
    pad(scene, random);
    if (pads_if_needed) {
      const auto [height, width] = scene.image().size();
      const int64_t rows = std::max<int64_t>(size.height - height, 0);
      const int64_t columns = std::max<int64_t>(size.width - width, 0);
      scene.pad({-rows, -columns, {height + 2 * rows, width + 2 * columns}}, border, colour);
    }
    scene.crop(anywhere(size, scene.image().size(), random));
  };
}

/// Failing every attempt, it is the largest in the middle whose aspect is in range.
Rectangle draw_area(Size whole, Range share, Range aspect, int attempts, Random& random) {
  const auto height = static_cast<double>(whole.height);
  const auto width = static_cast<double>(whole.width);
  const auto pixels = [](double extent) { return std::max<int64_t>(std::llround(extent), 1); };
  for (int attempt = 0; attempt < attempts; ++attempt) {
    const double area = height * width * share.draw(random);
    const double ratio = std::exp(random.uniform(std::log(aspect.low), std::log(aspect.high)));
    const Size size = {pixels(std::sqrt(area / ratio)), pixels(std::sqrt(area * ratio))};
    if (size.height <= whole.height && size.width <= whole.width) return anywhere(size, whole, random);
  }
  const Size size = {pixels(std::min(height, width / aspect.low)), pixels(std::min(width, height * aspect.high))};
  return {(whole.height - size.height + 1) / 2, (whole.width - size.width + 1) / 2, size};
}

SceneChange zooming(const Integers& values, const std::vector<float>& scale, const std::vector<float>& ratio,
                    InterpolationMode mode, int attempts) {
  within(attempts, 1, kLargest, "the number of attempts");
  return [attempts, size = size_from(values), share = range_of(scale, 0, kLargest, "the scale"),
          aspect = range_of(ratio, 1 / kLargest, kLargest, "the ratio"),
          mode = resize_mode(mode)](Scene& scene, Random& random) {
    scene.crop(draw_area(scene.image().size(), share, aspect, attempts, random));
    scene.resize(size, mode);
  };
}

Rectangle area_from(const Integers& corner, const Integers& size) {
  check(corner.size() == 2, "the coordinates must be two numbers");
  const auto [top, left] = size_from(corner, 0, "a coordinate");
  return {top, left, size_from(size)};
}

}  // namespace
}  // namespace sporeling::data

namespace mindspore::dataset::vision {

using namespace sporeling::data;
using sporeling::Tensor;

Resize::Resize(const std::vector<int32_t>& size, InterpolationMode interpolation)
    : TensorTransform(transform("Resize", [&] { return without_boxes(resizing(size, interpolation)); })) {}

ResizeWithBBox::ResizeWithBBox(const std::vector<int32_t>& size, InterpolationMode interpolation)
    : TensorTransform(transform("ResizeWithBBox", [&] { return with_boxes(resizing(size, interpolation)); })) {}

RandomResize::RandomResize(const std::vector<int32_t>& size)
    : TensorTransform(transform("RandomResize", [&] { return without_boxes(resizing_somehow(size)); })) {}

RandomResizeWithBBox::RandomResizeWithBBox(const std::vector<int32_t>& size)
    : TensorTransform(transform("RandomResizeWithBBox", [&] { return with_boxes(resizing_somehow(size)); })) {}

HorizontalFlip::HorizontalFlip()
    : TensorTransform(transform("HorizontalFlip", [] { return without_boxes(flipping(false)); })) {}

RandomHorizontalFlip::RandomHorizontalFlip(float prob)
    : TensorTransform(transform("RandomHorizontalFlip", [&] { return without_boxes(flipping(false, prob)); })) {}

RandomHorizontalFlipWithBBox::RandomHorizontalFlipWithBBox(float prob)
    : TensorTransform(transform("RandomHorizontalFlipWithBBox", [&] { return with_boxes(flipping(false, prob)); })) {}

VerticalFlip::VerticalFlip()
    : TensorTransform(transform("VerticalFlip", [] { return without_boxes(flipping(true)); })) {}

RandomVerticalFlip::RandomVerticalFlip(float prob)
    : TensorTransform(transform("RandomVerticalFlip", [&] { return without_boxes(flipping(true, prob)); })) {}

RandomVerticalFlipWithBBox::RandomVerticalFlipWithBBox(float prob)
    : TensorTransform(transform("RandomVerticalFlipWithBBox", [&] { return with_boxes(flipping(true, prob)); })) {}

Pad::Pad(const std::vector<int32_t>& padding, const std::vector<uint8_t>& fill_value, BorderType padding_mode)
    : TensorTransform(transform("Pad", [&] { return without_boxes(padding_by(padding, fill_value, padding_mode)); })) {}

PadToSize::PadToSize(const std::vector<int32_t>& size, const std::vector<int32_t>& offset,
                     const std::vector<uint8_t>& fill_value, BorderType padding_mode)
    : TensorTransform(transform("PadToSize", [&] {
        within(padding_mode, 0, 3, "the border type");
        const Size corner = offset.empty() ? Size{-1, -1} : size_from(offset, 0, "the offset");
        return on_images([=, whole = size_from(size), fill = colour_from(fill_value)](const Image& image) {
          const Size room = {whole.height - image.height(), whole.width - image.width()};
          const auto [top, left] = corner.height < 0 ? Size{room.height / 2, room.width / 2} : corner;
          expect(std::min(room.height, room.width) >= 0 && top <= room.height && left <= room.width,
                 image.tensor().type(), " does not fit");
          return window(image, {-top, -left, whole}, padding_mode, fill);
        });
      })) {}

Crop::Crop(const std::vector<int32_t>& coordinates, const std::vector<int32_t>& size)
    : TensorTransform(transform("Crop", [&] {
        return on_images([area = area_from(coordinates, size)](const Image& image) { return crop(image, area); });
      })) {}

CenterCrop::CenterCrop(const std::vector<int32_t>& size, Rounding rounding)
    : TensorTransform(transform("CenterCrop", [&] {
        return on_images([rounding, part = size_from(size)](const Image& image) {
          const auto half = [&](int64_t margin) {
            return (margin >> 1) + (rounding == Rounding::kToEven && margin % 4 == 3 ? 1 : 0);
          };
          return window(image, {half(image.height() - part.height), half(image.width() - part.width), part});
        });
      })) {}

RandomCrop::RandomCrop(const std::vector<int32_t>& size, const std::vector<int32_t>& padding, bool pad_if_needed,
                       const std::vector<uint8_t>& fill_value, BorderType padding_mode)
    : TensorTransform(transform("RandomCrop", [&] {
        return without_boxes(cropping_anywhere(size, padding, pad_if_needed, fill_value, padding_mode));
      })) {}

RandomCropWithBBox::RandomCropWithBBox(const std::vector<int32_t>& size, const std::vector<int32_t>& padding,
                                       bool pad_if_needed, const std::vector<uint8_t>& fill_value,
                                       BorderType padding_mode)
    : TensorTransform(transform("RandomCropWithBBox", [&] {
        return with_boxes(cropping_anywhere(size, padding, pad_if_needed, fill_value, padding_mode));
      })) {}

ResizedCrop::ResizedCrop(int32_t top, int32_t left, int32_t height, int32_t width, const std::vector<int32_t>& size,
                         InterpolationMode interpolation)
    : TensorTransform(transform("ResizedCrop", [&] {
        return without_boxes([area = area_from({top, left}, {height, width}), resize = resizing(size, interpolation)](
                                 Scene& scene, Random& random) {
          scene.crop(area);
          resize(scene, random);
        });
      })) {}

RandomResizedCrop::RandomResizedCrop(const std::vector<int32_t>& size, const std::vector<float>& scale,
                                     const std::vector<float>& ratio, InterpolationMode interpolation,
                                     int32_t max_attempts)
    : TensorTransform(transform("RandomResizedCrop", [&] {
        return without_boxes(zooming(size, scale, ratio, interpolation, max_attempts));
      })) {}

RandomResizedCropWithBBox::RandomResizedCropWithBBox(const std::vector<int32_t>& size, const std::vector<float>& scale,
                                                     const std::vector<float>& ratio, InterpolationMode interpolation,
                                                     int32_t max_attempts)
    : TensorTransform(transform("RandomResizedCropWithBBox",
                                [&] { return with_boxes(zooming(size, scale, ratio, interpolation, max_attempts)); })) {
}

RandomCropDecodeResize::RandomCropDecodeResize(const std::vector<int32_t>& size, const std::vector<float>& scale,
                                               const std::vector<float>& ratio, InterpolationMode interpolation,
                                               int32_t max_attempts)
    : TensorTransform(transform("RandomCropDecodeResize", [&] {
        return in_turn(
            {on_columns(decode_colour), without_boxes(zooming(size, scale, ratio, interpolation, max_attempts))});
      })) {}

Erase::Erase(int32_t top, int32_t left, int32_t height, int32_t width, const std::vector<float>& value,
             bool /*inplace*/)
    : TensorTransform(transform("Erase", [&] {
        check(value.size() == 1 || value.size() == 3, "the value must have one number or three");
        return on_images([area = area_from({top, left}, {height, width}),
                          fill = Colour{value[0], value[value.size() / 2], value.back()}](const Image& image) {
          return erase(image, area, fill);
        });
      })) {}

CutOut::CutOut(int32_t length, int32_t num_patches, bool is_hwc)
    : TensorTransform(transform("CutOut", [&] {
        within(num_patches, 1, kLargest, "the number of patches");
        return on_tensors_drawing([=, square = size_from({length})](const Tensor& x, Random& random) {
          Image image = is_hwc ? Image(x) : channels_last(x);
          for (int patch = 0; patch < num_patches; ++patch) {
            image = erase(image,
                          {random.below(image.height() + length + 1) - length,
                           random.below(image.width() + length + 1) - length, square},
                          {});
          }
          return is_hwc ? image.tensor() : channels_first(image);
        });
      })) {}

SlicePatches::SlicePatches(int32_t num_height, int32_t num_width, SliceMode slice_mode, uint8_t fill_value)
    : TensorTransform(transform("SlicePatches", [&] {
        return [=, grid = size_from({num_height, num_width}, 1, "the number of patches")](Row& row, Random&) {
          expect_columns(row, 1);
          const Image image(row[0]);
          expect(grid.height <= image.height() && grid.width <= image.width(), "there are more patches than pixels");
          const auto part = [&](int64_t extent, int64_t count) {
            return (extent + (slice_mode == SliceMode::kPad ? count - 1 : 0)) / count;
          };
          const Size patch = {part(image.height(), grid.height), part(image.width(), grid.width)};
          row.resize(grid.height * grid.width);
          for (int64_t i = 0; i < std::ssize(row); ++i) {
            row[i] = window(image, {i / grid.width * patch.height, i % grid.width * patch.width, patch},
                            BorderType::kConstant, colour_from({fill_value}))
                         .tensor();
          }
        };
      })) {}

BoundingBoxAugment::BoundingBoxAugment(detail::Parsed, const Operation& transform, float ratio)
    : TensorTransform(sporeling::data::transform("BoundingBoxAugment", [&] {
        return [step = sometimes(ratio, step_of(transform))](Row& row, Random& random) {
          expect_columns(row, 2);
          const Image image(row[0].clone());
          for (const Rectangle& area : Scene(image, row[1]).areas()) {
            if (area.size.height == 0 || area.size.width == 0) continue;
            Row patch = {crop(image, area).tensor().clone()};
            step(patch, random);
            paste(image, resize(Image(patch[0]), area.size, InterpolationMode::kLinear), area.top, area.left);
          }
          row[0] = image.tensor();
        };
      })) {}

}  // namespace mindspore::dataset::vision
