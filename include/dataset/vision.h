#pragma once

#include <string>
#include <utility>
#include <vector>

#include "include/api/status.h"
#include "include/dataset/vision_lite.h"

// Image transforms, with the conventions of vision_lite.h. A random transform makes one draw for all its columns, so an
// image and its mask stay together. A range is {low, high}.

namespace mindspore {
namespace dataset {
namespace vision {

// Colour. A factor of 1 changes nothing.

/// A factor of 0 gives black.
class DATASET_API AdjustBrightness final : public TensorTransform {
 public:
  explicit AdjustBrightness(float brightness_factor);
};

/// A factor of 0 gives the mean grey.
class DATASET_API AdjustContrast final : public TensorTransform {
 public:
  explicit AdjustContrast(float contrast_factor);
};

/// gain * x ^ gamma, with white as 1.
class DATASET_API AdjustGamma final : public TensorTransform {
 public:
  explicit AdjustGamma(float gamma, float gain = 1.0);
};

/// Turns the hue of a uint8 image by -0.5 to 0.5 of the circle.
class DATASET_API AdjustHue final : public TensorTransform {
 public:
  explicit AdjustHue(float hue_factor);
};

/// A factor of 0 gives the grey image.
class DATASET_API AdjustSaturation final : public TensorTransform {
 public:
  explicit AdjustSaturation(float saturation_factor);
};

/// A factor of 0 gives a blurred image.
class DATASET_API AdjustSharpness final : public TensorTransform {
 public:
  explicit AdjustSharpness(float sharpness_factor);
};

/// Stretches each uint8 channel to 0..255, less `cutoff` percent at each end and the levels in `ignore`.
class DATASET_API AutoContrast final : public TensorTransform {
 public:
  explicit AutoContrast(float cutoff = 0.0, const std::vector<uint32_t>& ignore = {});
};

/// Grey is [height, width], and a new alpha channel is opaque.
class DATASET_API ConvertColor final : public TensorTransform {
 public:
  explicit ConvertColor(ConvertMode convert_mode);
};

/// Flattens each uint8 channel's histogram.
class DATASET_API Equalize final : public TensorTransform {
 public:
  Equalize();
};

/// 255 - x.
class DATASET_API Invert final : public TensorTransform {
 public:
  Invert();
};

/// Keeps the high bits of uint8 levels.
class DATASET_API Posterize final : public TensorTransform {
 public:
  explicit Posterize(uint8_t bits);
};

/// Drops the alpha channel, and swaps red with blue.
class DATASET_API RGBA2BGR final : public TensorTransform {
 public:
  RGBA2BGR();
};

/// Drops the alpha channel.
class DATASET_API RGBA2RGB final : public TensorTransform {
 public:
  RGBA2RGB();
};

/// Inverts the levels within the range, or from it upwards if its ends are equal.
class DATASET_API Solarize final : public TensorTransform {
 public:
  explicit Solarize(const std::vector<float>& threshold);
};

/// `AdjustSharpness`, or nothing.
class DATASET_API RandomAdjustSharpness final : public TensorTransform {
 public:
  explicit RandomAdjustSharpness(float degree, float prob = 0.5);
};

/// `AutoContrast`, or nothing.
class DATASET_API RandomAutoContrast final : public TensorTransform {
 public:
  explicit RandomAutoContrast(float cutoff = 0.0, const std::vector<uint32_t>& ignore = {}, float prob = 0.5);
};

/// `AdjustSaturation` by a factor between the two.
class DATASET_API RandomColor final : public TensorTransform {
 public:
  RandomColor(float t_lb, float t_ub);
};

/// The four adjustments in a random order. One number is a fixed factor.
class DATASET_API RandomColorAdjust final : public TensorTransform {
 public:
  explicit RandomColorAdjust(const std::vector<float>& brightness = {1.0, 1.0},
                             const std::vector<float>& contrast = {1.0, 1.0},
                             const std::vector<float>& saturation = {1.0, 1.0},
                             const std::vector<float>& hue = {0.0, 0.0});
};

/// `Equalize`, or nothing.
class DATASET_API RandomEqualize final : public TensorTransform {
 public:
  explicit RandomEqualize(float prob = 0.5);
};

/// `Invert`, or nothing.
class DATASET_API RandomInvert final : public TensorTransform {
 public:
  explicit RandomInvert(float prob = 0.5);
};

/// Adds AlexNet's noise along ImageNet's principal colours, with `alpha` as its standard deviation.
class DATASET_API RandomLighting final : public TensorTransform {
 public:
  explicit RandomLighting(float alpha = 0.05);
};

/// `Posterize` to a number of bits in the range.
class DATASET_API RandomPosterize final : public TensorTransform {
 public:
  explicit RandomPosterize(const std::vector<uint8_t>& bit_range = {4, 8});
};

/// `AdjustSharpness` by a factor in the range.
class DATASET_API RandomSharpness final : public TensorTransform {
 public:
  explicit RandomSharpness(const std::vector<float>& degrees = {0.1, 1.9});
};

/// `Solarize` between two levels of the range.
class DATASET_API RandomSolarize final : public TensorTransform {
 public:
  explicit RandomSolarize(const std::vector<uint8_t>& threshold = {0, 255});
};

// Geometry.

/// Sets squares to zero. They may lie partly outside the image.
class DATASET_API CutOut final : public TensorTransform {
 public:
  explicit CutOut(int32_t length, int32_t num_patches = 1, bool is_hwc = true);
};

/// Fills a rectangle. The input stays as it is, whatever `inplace` says.
class DATASET_API Erase final : public TensorTransform {
 public:
  Erase(int32_t top, int32_t left, int32_t height, int32_t width, const std::vector<float>& value = {0., 0., 0.},
        bool inplace = false);
};

/// Swaps left with right.
class DATASET_API HorizontalFlip final : public TensorTransform {
 public:
  HorizontalFlip();
};

/// Puts the image at `offset`, which is {top, left}, or else in the middle.
class DATASET_API PadToSize final : public TensorTransform {
 public:
  explicit PadToSize(const std::vector<int32_t>& size, const std::vector<int32_t>& offset = {},
                     const std::vector<uint8_t>& fill_value = {0}, BorderType padding_mode = BorderType::kConstant);
};

/// Moves four {x, y} points to four others.
class DATASET_API Perspective final : public TensorTransform {
 public:
  Perspective(const std::vector<std::vector<int32_t>>& start_points,
              const std::vector<std::vector<int32_t>>& end_points, InterpolationMode interpolation);
};

/// `Crop`, and then `Resize`.
class DATASET_API ResizedCrop final : public TensorTransform {
 public:
  ResizedCrop(int32_t top, int32_t left, int32_t height, int32_t width, const std::vector<int32_t>& size,
              InterpolationMode interpolation = InterpolationMode::kLinear);
};

/// One column for each tile of a grid, row by row.
class DATASET_API SlicePatches final : public TensorTransform {
 public:
  explicit SlicePatches(int32_t num_height = 1, int32_t num_width = 1, SliceMode slice_mode = SliceMode::kPad,
                        uint8_t fill_value = 0);
};

/// Swaps top with bottom.
class DATASET_API VerticalFlip final : public TensorTransform {
 public:
  VerticalFlip();
};

/// `Pad`, and then `Crop` anywhere. With `pad_if_needed`, both sides get what the image still lacks.
class DATASET_API RandomCrop final : public TensorTransform {
 public:
  explicit RandomCrop(const std::vector<int32_t>& size, const std::vector<int32_t>& padding = {0, 0, 0, 0},
                      bool pad_if_needed = false, const std::vector<uint8_t>& fill_value = {0, 0, 0},
                      BorderType padding_mode = BorderType::kConstant);
};

/// `Decode`, and then `RandomResizedCrop`.
class DATASET_API RandomCropDecodeResize final : public TensorTransform {
 public:
  explicit RandomCropDecodeResize(const std::vector<int32_t>& size, const std::vector<float>& scale = {0.08, 1.0},
                                  const std::vector<float>& ratio = {3. / 4., 4. / 3.},
                                  InterpolationMode interpolation = InterpolationMode::kLinear,
                                  int32_t max_attempts = 10);
};

/// `HorizontalFlip`, or nothing.
class DATASET_API RandomHorizontalFlip final : public TensorTransform {
 public:
  explicit RandomHorizontalFlip(float prob = 0.5);
};

/// `Resize` by one of OpenCV's four modes.
class DATASET_API RandomResize final : public TensorTransform {
 public:
  explicit RandomResize(const std::vector<int32_t>& size);
};

/// Crops a share `scale` of the area, with width over height in `ratio`, and resizes it.
class DATASET_API RandomResizedCrop final : public TensorTransform {
 public:
  explicit RandomResizedCrop(const std::vector<int32_t>& size, const std::vector<float>& scale = {0.08, 1.0},
                             const std::vector<float>& ratio = {3. / 4., 4. / 3.},
                             InterpolationMode interpolation = InterpolationMode::kLinear, int32_t max_attempts = 10);
};

/// `Rotate` by an angle in the range. One number stands for {-degrees, degrees}.
class DATASET_API RandomRotation final : public TensorTransform {
 public:
  explicit RandomRotation(const std::vector<float>& degrees,
                          InterpolationMode resample = InterpolationMode::kNearestNeighbour, bool expand = false,
                          const std::vector<float>& center = {}, const std::vector<uint8_t>& fill_value = {0, 0, 0});
};

/// `VerticalFlip`, or nothing.
class DATASET_API RandomVerticalFlip final : public TensorTransform {
 public:
  explicit RandomVerticalFlip(float prob = 0.5);
};

// These take an image and its boxes: float32 rows of x, y, width, height and anything else.

/// Transforms the pixels within each box, with the chance `ratio`.
class DATASET_API BoundingBoxAugment final : public TensorTransform {
 public:
  explicit BoundingBoxAugment(TensorTransform* transform, float ratio = 0.3)
      : BoundingBoxAugment(detail::Parsed{}, detail::Parsed::Of(transform), ratio) {}
  explicit BoundingBoxAugment(const std::shared_ptr<TensorTransform>& transform, float ratio = 0.3)
      : BoundingBoxAugment(detail::Parsed{}, detail::Parsed::Of(transform), ratio) {}
  explicit BoundingBoxAugment(const std::reference_wrapper<TensorTransform>& transform, float ratio = 0.3)
      : BoundingBoxAugment(detail::Parsed{}, detail::Parsed::Of(transform), ratio) {}

 private:
  BoundingBoxAugment(detail::Parsed, const std::shared_ptr<TensorOperation>& transform, float ratio);
};

/// `RandomCrop`. Boxes are cut to the crop, and those outside it are dropped.
class DATASET_API RandomCropWithBBox final : public TensorTransform {
 public:
  explicit RandomCropWithBBox(const std::vector<int32_t>& size, const std::vector<int32_t>& padding = {0, 0, 0, 0},
                              bool pad_if_needed = false, const std::vector<uint8_t>& fill_value = {0, 0, 0},
                              BorderType padding_mode = BorderType::kConstant);
};

/// `RandomHorizontalFlip`.
class DATASET_API RandomHorizontalFlipWithBBox final : public TensorTransform {
 public:
  explicit RandomHorizontalFlipWithBBox(float prob = 0.5);
};

/// `RandomResize`.
class DATASET_API RandomResizeWithBBox final : public TensorTransform {
 public:
  explicit RandomResizeWithBBox(const std::vector<int32_t>& size);
};

/// `RandomResizedCrop`.
class DATASET_API RandomResizedCropWithBBox final : public TensorTransform {
 public:
  explicit RandomResizedCropWithBBox(const std::vector<int32_t>& size, const std::vector<float>& scale = {0.08, 1.0},
                                     const std::vector<float>& ratio = {3. / 4., 4. / 3.},
                                     InterpolationMode interpolation = InterpolationMode::kLinear,
                                     int32_t max_attempts = 10);
};

/// `RandomVerticalFlip`.
class DATASET_API RandomVerticalFlipWithBBox final : public TensorTransform {
 public:
  explicit RandomVerticalFlipWithBBox(float prob = 0.5);
};

/// `Resize`.
class DATASET_API ResizeWithBBox final : public TensorTransform {
 public:
  ResizeWithBBox(const std::vector<int32_t>& size, InterpolationMode interpolation = InterpolationMode::kLinear);
};

// Augmentation policies.

/// Cubuk and others, "AutoAugment: Learning Augmentation Strategies from Data", 2019.
class DATASET_API AutoAugment final : public TensorTransform {
 public:
  explicit AutoAugment(AutoAugmentPolicy policy = AutoAugmentPolicy::kImageNet,
                       InterpolationMode interpolation = InterpolationMode::kNearestNeighbour,
                       const std::vector<uint8_t>& fill_value = {0, 0, 0});
};

/// Cubuk and others, "RandAugment", 2020.
class DATASET_API RandAugment final : public TensorTransform {
 public:
  explicit RandAugment(int32_t num_ops = 2, int32_t magnitude = 9, int32_t num_magnitude_bins = 31,
                       InterpolationMode interpolation = InterpolationMode::kNearestNeighbour,
                       const std::vector<uint8_t>& fill_value = {0, 0, 0});
};

/// Picks one list, and applies each of its transforms with the chance beside it.
class DATASET_API RandomSelectSubpolicy final : public TensorTransform {
 public:
  explicit RandomSelectSubpolicy(const std::vector<std::vector<std::pair<TensorTransform*, double>>>& policy)
      : RandomSelectSubpolicy(detail::Parsed{}, detail::Parsed::Of(policy)) {}
  explicit RandomSelectSubpolicy(
      const std::vector<std::vector<std::pair<std::shared_ptr<TensorTransform>, double>>>& policy)
      : RandomSelectSubpolicy(detail::Parsed{}, detail::Parsed::Of(policy)) {}
  explicit RandomSelectSubpolicy(
      const std::vector<std::vector<std::pair<std::reference_wrapper<TensorTransform>, double>>>& policy)
      : RandomSelectSubpolicy(detail::Parsed{}, detail::Parsed::Of(policy)) {}

 private:
  RandomSelectSubpolicy(detail::Parsed,
                        const std::vector<std::vector<std::pair<std::shared_ptr<TensorOperation>, double>>>& policy);
};

/// Müller and Hutter, "TrivialAugment", 2021.
class DATASET_API TrivialAugmentWide final : public TensorTransform {
 public:
  explicit TrivialAugmentWide(int32_t num_magnitude_bins = 31,
                              InterpolationMode interpolation = InterpolationMode::kNearestNeighbour,
                              const std::vector<uint8_t>& fill_value = {0, 0, 0});
};

/// Picks `num_ops` transforms, and applies each with a chance of one half.
class DATASET_API UniformAugment final : public TensorTransform {
 public:
  explicit UniformAugment(const std::vector<TensorTransform*>& transforms, int32_t num_ops = 2)
      : UniformAugment(detail::Parsed{}, detail::Parsed::Of(transforms), num_ops) {}
  explicit UniformAugment(const std::vector<std::shared_ptr<TensorTransform>>& transforms, int32_t num_ops = 2)
      : UniformAugment(detail::Parsed{}, detail::Parsed::Of(transforms), num_ops) {}
  explicit UniformAugment(const std::vector<std::reference_wrapper<TensorTransform>>& transforms, int32_t num_ops = 2)
      : UniformAugment(detail::Parsed{}, detail::Parsed::Of(transforms), num_ops) {}

 private:
  UniformAugment(detail::Parsed, const std::vector<std::shared_ptr<TensorOperation>>& transforms, int32_t num_ops);
};

// These take a batch of images and its one-hot labels, and give float32 labels.

/// Pastes a rectangle of another image into each, and mixes their labels by area.
class DATASET_API CutMixBatch final : public TensorTransform {
 public:
  explicit CutMixBatch(ImageBatchFormat image_batch_format, float alpha = 1.0, float prob = 1.0);
};

/// Blends each image with another, by a share drawn from Beta(alpha, alpha).
class DATASET_API MixUpBatch final : public TensorTransform {
 public:
  explicit MixUpBatch(float alpha = 1.0);
};

// For a model's input.

/// `Normalize`, with one more channel of zeros. `dtype` may also be "float16".
class DATASET_API NormalizePad final : public TensorTransform {
 public:
  NormalizePad(const std::vector<float>& mean, const std::vector<float>& std, const std::string& dtype = "float32",
               bool is_hwc = true);
};

/// Divides by 255 and puts the channels first, as float32 by default.
class DATASET_API ToTensor final : public TensorTransform {
 public:
  ToTensor();
  explicit ToTensor(const std::string& output_type);
  explicit ToTensor(DataType output_type);
};

// Files. A write that fails leaves the path as it was.

/// Of 1 or 3 uint8 channels. `quality` is 1 to 100.
DATASET_API Status EncodeJpeg(const MSTensor& image, MSTensor* output, int quality = 75);

/// Of 1, 3 or 4 uint8 channels. The level is 0 to 9.
DATASET_API Status EncodePng(const MSTensor& image, MSTensor* output, int compression_level = 6);

/// 1 for an image without that axis.
DATASET_API Status GetImageNumChannels(const MSTensor& image, dsize_t* channels);

/// {height, width}.
DATASET_API Status GetImageSize(const MSTensor& image, std::vector<dsize_t>* size);

/// As uint8.
DATASET_API Status ReadFile(const std::string& filename, MSTensor* output);

/// A JPEG or PNG file as [height, width, channels].
DATASET_API Status ReadImage(const std::string& filename, MSTensor* output,
                             ImageReadMode mode = ImageReadMode::kUNCHANGED);

/// Of uint8.
DATASET_API Status WriteFile(const std::string& filename, const MSTensor& data);

/// `EncodeJpeg`, and then `WriteFile`.
DATASET_API Status WriteJpeg(const std::string& filename, const MSTensor& image, int quality = 75);

/// `EncodePng`, and then `WriteFile`.
DATASET_API Status WritePng(const std::string& filename, const MSTensor& image, int compression_level = 6);

}  // namespace vision
}  // namespace dataset
}  // namespace mindspore
