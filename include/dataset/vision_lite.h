#pragma once

#include <cmath>
#include <vector>

#include "include/dataset/constants.h"
#include "include/dataset/transforms.h"

// The image transforms of MindSpore Lite's package; vision.h has the rest.
//
// An image is [height, width] or [height, width, channels], in RGB order, and further axes in front make a batch. A
// size is {height, width}, or one number for both. Angles are in degrees. A fill value has one number, or three.

namespace mindspore {
namespace dataset {
namespace vision {

/// Turns clockwise about the centre, and moves by `translation` times the width and the height. A scale of 0 is 1.
class DATASET_API Affine final : public TensorTransform {
 public:
  explicit Affine(float_t degrees, const std::vector<float>& translation = {0.0, 0.0}, float scale = 0.0,
                  const std::vector<float>& shear = {0.0, 0.0},
                  InterpolationMode interpolation = InterpolationMode::kNearestNeighbour,
                  const std::vector<uint8_t>& fill_value = {0, 0, 0});
};

/// Pads with zeros where the image is too small.
class DATASET_API CenterCrop final : public TensorTransform {
 public:
  /// Of the offset, where the margins cannot be equal. MindSpore rounds down, and torchvision to even.
  enum class Rounding { kDown, kToEven };

  explicit CenterCrop(const std::vector<int32_t>& size, Rounding rounding = Rounding::kDown);
};

/// `coordinates` are {top, left}.
class DATASET_API Crop final : public TensorTransform {
 public:
  Crop(const std::vector<int32_t>& coordinates, const std::vector<int32_t>& size);
};

/// A JPEG or PNG file's bytes as three uint8 channels, RGB or else BGR. EXIF orientation is not applied.
class DATASET_API Decode final : public TensorTransform {
 public:
  explicit Decode(bool rgb = true);
};

/// Both are {x, y}, or one number. The sizes are odd; a sigma of 0 follows from the size.
class DATASET_API GaussianBlur final : public TensorTransform {
 public:
  explicit GaussianBlur(const std::vector<int32_t>& kernel_size, const std::vector<float>& sigma = {0., 0.});
};

/// Moves the channels in front of the rows. An image without channels stays as it is.
class DATASET_API HWC2CHW final : public TensorTransform {
 public:
  HWC2CHW();
};

/// (x - mean) / std as float32, with one value for each channel or one for all.
class DATASET_API Normalize final : public TensorTransform {
 public:
  Normalize(const std::vector<float>& mean, const std::vector<float>& std, bool is_hwc = true);
};

/// `padding` is {all}, {left and right, top and bottom} or {left, top, right, bottom}.
class DATASET_API Pad final : public TensorTransform {
 public:
  explicit Pad(const std::vector<int32_t>& padding, const std::vector<uint8_t>& fill_value = {0},
               BorderType padding_mode = BorderType::kConstant);
};

/// `Affine`, drawn from {low, high} ranges. Translation and shear have one for x, and may have another for y.
class DATASET_API RandomAffine final : public TensorTransform {
 public:
  explicit RandomAffine(const std::vector<float_t>& degrees,
                        const std::vector<float_t>& translate_range = {0.0, 0.0, 0.0, 0.0},
                        const std::vector<float_t>& scale_range = {1.0, 1.0},
                        const std::vector<float_t>& shear_ranges = {0.0, 0.0, 0.0, 0.0},
                        InterpolationMode interpolation = InterpolationMode::kNearestNeighbour,
                        const std::vector<uint8_t>& fill_value = {0, 0, 0});
};

/// x * rescale + shift as float32.
class DATASET_API Rescale final : public TensorTransform {
 public:
  Rescale(float rescale, float shift);
};

/// One number is the shorter side, and the longer follows, rounded down.
class DATASET_API Resize final : public TensorTransform {
 public:
  Resize(const std::vector<int32_t>& size, InterpolationMode interpolation = InterpolationMode::kLinear);
};

/// Undoes an EXIF orientation, and fits the image into a black frame. Gives the float32 image, {scale, left, top}, and
/// the 2 x 3 matrix from its points to the input's.
class DATASET_API ResizePreserveAR final : public TensorTransform {
 public:
  ResizePreserveAR(int32_t height, int32_t width, int32_t img_orientation = 0);
};

/// Swaps the first channel of three with the last.
class DATASET_API RGB2BGR final : public TensorTransform {
 public:
  RGB2BGR();
};

/// Gives [height, width], with the weights of ITU-R BT.601.
class DATASET_API RGB2GRAY final : public TensorTransform {
 public:
  RGB2GRAY();
};

/// Undoes an EXIF orientation, or turns anticlockwise about `center`, which is {x, y}.
class DATASET_API Rotate final : public TensorTransform {
 public:
  explicit Rotate(FixRotationAngle angle_id = FixRotationAngle::k0Degree);
  explicit Rotate(float degrees, InterpolationMode resample = InterpolationMode::kNearestNeighbour, bool expand = false,
                  const std::vector<float>& center = {}, const std::vector<uint8_t>& fill_value = {0, 0, 0});
};

/// The same as `RGB2BGR`.
class DATASET_API SwapRedBlue final : public TensorTransform {
 public:
  SwapRedBlue();
};

}  // namespace vision
}  // namespace dataset
}  // namespace mindspore
