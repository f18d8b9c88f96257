#include "include/dataset/vision.h"

#include "transform.h"

namespace sporeling::python {
namespace {

using namespace ds::vision;
using Policy = std::vector<std::vector<std::pair<OneTransform, double>>>;

void make_subpolicy(Bound<RandomSelectSubpolicy>* place, const Policy& policy) {
  Borrowed borrowed;
  std::vector<std::vector<std::pair<ds::TensorTransform*, double>>> choices;
  for (const auto& steps : policy) {
    auto& choice = choices.emplace_back();
    for (const auto& [transform, chance] : steps) choice.emplace_back(native(transform, borrowed), chance);
  }
  new (place) Bound<RandomSelectSubpolicy>(RandomSelectSubpolicy(choices), nb::make_tuple(policy));
}

Array read_image(const std::filesystem::path& file, ds::ImageReadMode mode) {
  mindspore::MSTensor image;
  call([&] { return ReadImage(file, &image, mode); });
  return array_of(image);
}

template <auto kEncode>
nb::bytes encode(const ArrayLike& image, int setting) {
  Borrowed borrowed;
  const mindspore::MSTensor& pixels = borrowed.add(image);
  mindspore::MSTensor file;
  call([&] { return kEncode(pixels, &file, setting); });
  return nb::bytes(file.Data().get(), file.DataSize());
}

}  // namespace

void bind_vision(nb::module_& module) {
  module.def("read_image", read_image, "filename"_a, "mode"_a = ds::ImageReadMode::kUNCHANGED);
  module.def("encode_jpeg", encode<EncodeJpeg>, "image"_a, "quality"_a = 75);
  module.def("encode_png", encode<EncodePng>, "image"_a, "compression_level"_a = 6);
  nb::enum_<CenterCrop::Rounding>(module, "Rounding")
      .value("DOWN", CenterCrop::Rounding::kDown)
      .value("TO_EVEN", CenterCrop::Rounding::kToEven);

  add<Affine, float, Many<float>, float, Many<float>, ds::InterpolationMode, Many<uint8_t>>(
      module, "Affine", "degrees"_a, "translation"_a = std::vector<double>{0.0, 0.0}, "scale"_a = 0.0,
      "shear"_a = std::vector<double>{0.0, 0.0}, "interpolation"_a = ds::InterpolationMode::kNearestNeighbour,
      "fill_value"_a = std::vector<int>{0, 0, 0});
  add<CenterCrop, Many<int32_t>, CenterCrop::Rounding>(module, "CenterCrop", "size"_a,
                                                       "rounding"_a = CenterCrop::Rounding::kDown);
  add<Crop, Many<int32_t>, Many<int32_t>>(module, "Crop", "coordinates"_a, "size"_a);
  add<Decode, bool>(module, "Decode", "rgb"_a = true);
  add<GaussianBlur, Many<int32_t>, Many<float>>(module, "GaussianBlur", "kernel_size"_a,
                                                "sigma"_a = std::vector<double>{0.0, 0.0});
  add<HWC2CHW>(module, "HWC2CHW");
  add<Normalize, Many<float>, Many<float>, bool>(module, "Normalize", "mean"_a, "std"_a, "is_hwc"_a = true);
  add<Pad, Many<int32_t>, Many<uint8_t>, ds::BorderType>(
      module, "Pad", "padding"_a, "fill_value"_a = std::vector<int>{0}, "padding_mode"_a = ds::BorderType::kConstant);
  add<RandomAffine, Many<float>, Many<float>, Many<float>, Many<float>, ds::InterpolationMode, Many<uint8_t>>(
      module, "RandomAffine", "degrees"_a, "translate_range"_a = std::vector<double>{0.0, 0.0, 0.0, 0.0},
      "scale_range"_a = std::vector<double>{1.0, 1.0}, "shear_ranges"_a = std::vector<double>{0.0, 0.0, 0.0, 0.0},
      "interpolation"_a = ds::InterpolationMode::kNearestNeighbour, "fill_value"_a = std::vector<int>{0, 0, 0});
  add<Rescale, float, float>(module, "Rescale", "rescale"_a, "shift"_a);
  add<Resize, Many<int32_t>, ds::InterpolationMode>(module, "Resize", "size"_a,
                                                    "interpolation"_a = ds::InterpolationMode::kLinear);
  add<ResizePreserveAR, int32_t, int32_t, int32_t>(module, "ResizePreserveAR", "height"_a, "width"_a,
                                                   "img_orientation"_a = 0);
  add<RGB2BGR>(module, "RGB2BGR");
  add<RGB2GRAY>(module, "RGB2GRAY");
  add<SwapRedBlue>(module, "SwapRedBlue");
  add<AdjustBrightness, float>(module, "AdjustBrightness", "brightness_factor"_a);
  add<AdjustContrast, float>(module, "AdjustContrast", "contrast_factor"_a);
  add<AdjustGamma, float, float>(module, "AdjustGamma", "gamma"_a, "gain"_a = 1.0);
  add<AdjustHue, float>(module, "AdjustHue", "hue_factor"_a);
  add<AdjustSaturation, float>(module, "AdjustSaturation", "saturation_factor"_a);
  add<AdjustSharpness, float>(module, "AdjustSharpness", "sharpness_factor"_a);
  add<AutoContrast, float, Many<uint32_t>>(module, "AutoContrast", "cutoff"_a = 0.0, "ignore"_a = std::vector<int>());
  add<ConvertColor, ds::ConvertMode>(module, "ConvertColor", "convert_mode"_a);
  add<Equalize>(module, "Equalize");
  add<Invert>(module, "Invert");
  add<Posterize, uint8_t>(module, "Posterize", "bits"_a);
  add<RGBA2BGR>(module, "RGBA2BGR");
  add<RGBA2RGB>(module, "RGBA2RGB");
  add<Solarize, Many<float>>(module, "Solarize", "threshold"_a);
  add<RandomAdjustSharpness, float, float>(module, "RandomAdjustSharpness", "degree"_a, "prob"_a = 0.5);
  add<RandomAutoContrast, float, Many<uint32_t>, float>(module, "RandomAutoContrast", "cutoff"_a = 0.0,
                                                        "ignore"_a = std::vector<int>(), "prob"_a = 0.5);
  add<RandomColor, float, float>(module, "RandomColor", "t_lb"_a, "t_ub"_a);
  add<RandomColorAdjust, Many<float>, Many<float>, Many<float>, Many<float>>(
      module, "RandomColorAdjust", "brightness"_a = std::vector<double>{1.0, 1.0},
      "contrast"_a = std::vector<double>{1.0, 1.0}, "saturation"_a = std::vector<double>{1.0, 1.0},
      "hue"_a = std::vector<double>{0.0, 0.0});
  add<RandomEqualize, float>(module, "RandomEqualize", "prob"_a = 0.5);
  add<RandomInvert, float>(module, "RandomInvert", "prob"_a = 0.5);
  add<RandomLighting, float>(module, "RandomLighting", "alpha"_a = 0.05);
  add<RandomPosterize, Many<uint8_t>>(module, "RandomPosterize", "bit_range"_a = std::vector<int>{4, 8});
  add<RandomSharpness, Many<float>>(module, "RandomSharpness", "degrees"_a = std::vector<double>{0.1, 1.9});
  add<RandomSolarize, Many<uint8_t>>(module, "RandomSolarize", "threshold"_a = std::vector<int>{0, 255});
  add<CutOut, int32_t, int32_t, bool>(module, "CutOut", "length"_a, "num_patches"_a = 1, "is_hwc"_a = true);
  add<Erase, int32_t, int32_t, int32_t, int32_t, Many<float>, bool>(
      module, "Erase", "top"_a, "left"_a, "height"_a, "width"_a, "value"_a = std::vector<double>{0.0, 0.0, 0.0},
      "inplace"_a = false);
  add<HorizontalFlip>(module, "HorizontalFlip");
  add<PadToSize, Many<int32_t>, Many<int32_t>, Many<uint8_t>, ds::BorderType>(
      module, "PadToSize", "size"_a, "offset"_a = std::vector<int>(), "fill_value"_a = std::vector<int>{0},
      "padding_mode"_a = ds::BorderType::kConstant);
  add<Perspective, std::vector<std::vector<int32_t>>, std::vector<std::vector<int32_t>>, ds::InterpolationMode>(
      module, "Perspective", "start_points"_a, "end_points"_a, "interpolation"_a);
  add<ResizedCrop, int32_t, int32_t, int32_t, int32_t, Many<int32_t>, ds::InterpolationMode>(
      module, "ResizedCrop", "top"_a, "left"_a, "height"_a, "width"_a, "size"_a,
      "interpolation"_a = ds::InterpolationMode::kLinear);
  add<SlicePatches, int32_t, int32_t, ds::SliceMode, uint8_t>(module, "SlicePatches", "num_height"_a = 1,
                                                              "num_width"_a = 1, "slice_mode"_a = ds::SliceMode::kPad,
                                                              "fill_value"_a = 0);
  add<VerticalFlip>(module, "VerticalFlip");
  add<RandomCrop, Many<int32_t>, Many<int32_t>, bool, Many<uint8_t>, ds::BorderType>(
      module, "RandomCrop", "size"_a, "padding"_a = std::vector<int>{0, 0, 0, 0}, "pad_if_needed"_a = false,
      "fill_value"_a = std::vector<int>{0, 0, 0}, "padding_mode"_a = ds::BorderType::kConstant);
  add<RandomCropDecodeResize, Many<int32_t>, Many<float>, Many<float>, ds::InterpolationMode, int32_t>(
      module, "RandomCropDecodeResize", "size"_a, "scale"_a = std::vector<double>{0.08, 1.0},
      "ratio"_a = std::vector<double>{3.0 / 4, 4.0 / 3}, "interpolation"_a = ds::InterpolationMode::kLinear,
      "max_attempts"_a = 10);
  add<RandomHorizontalFlip, float>(module, "RandomHorizontalFlip", "prob"_a = 0.5);
  add<RandomResize, Many<int32_t>>(module, "RandomResize", "size"_a);
  add<RandomResizedCrop, Many<int32_t>, Many<float>, Many<float>, ds::InterpolationMode, int32_t>(
      module, "RandomResizedCrop", "size"_a, "scale"_a = std::vector<double>{0.08, 1.0},
      "ratio"_a = std::vector<double>{3.0 / 4, 4.0 / 3}, "interpolation"_a = ds::InterpolationMode::kLinear,
      "max_attempts"_a = 10);
  add<RandomRotation, Many<float>, ds::InterpolationMode, bool, Many<float>, Many<uint8_t>>(
      module, "RandomRotation", "degrees"_a, "resample"_a = ds::InterpolationMode::kNearestNeighbour,
      "expand"_a = false, "center"_a = std::vector<double>(), "fill_value"_a = std::vector<int>{0, 0, 0});
  add<RandomVerticalFlip, float>(module, "RandomVerticalFlip", "prob"_a = 0.5);
  add<BoundingBoxAugment, OneTransform, float>(module, "BoundingBoxAugment", "transform"_a, "ratio"_a = 0.3);
  add<RandomCropWithBBox, Many<int32_t>, Many<int32_t>, bool, Many<uint8_t>, ds::BorderType>(
      module, "RandomCropWithBBox", "size"_a, "padding"_a = std::vector<int>{0, 0, 0, 0}, "pad_if_needed"_a = false,
      "fill_value"_a = std::vector<int>{0, 0, 0}, "padding_mode"_a = ds::BorderType::kConstant);
  add<RandomHorizontalFlipWithBBox, float>(module, "RandomHorizontalFlipWithBBox", "prob"_a = 0.5);
  add<RandomResizeWithBBox, Many<int32_t>>(module, "RandomResizeWithBBox", "size"_a);
  add<RandomResizedCropWithBBox, Many<int32_t>, Many<float>, Many<float>, ds::InterpolationMode, int32_t>(
      module, "RandomResizedCropWithBBox", "size"_a, "scale"_a = std::vector<double>{0.08, 1.0},
      "ratio"_a = std::vector<double>{3.0 / 4, 4.0 / 3}, "interpolation"_a = ds::InterpolationMode::kLinear,
      "max_attempts"_a = 10);
  add<RandomVerticalFlipWithBBox, float>(module, "RandomVerticalFlipWithBBox", "prob"_a = 0.5);
  add<ResizeWithBBox, Many<int32_t>, ds::InterpolationMode>(module, "ResizeWithBBox", "size"_a,
                                                            "interpolation"_a = ds::InterpolationMode::kLinear);
  add<AutoAugment, ds::AutoAugmentPolicy, ds::InterpolationMode, Many<uint8_t>>(
      module, "AutoAugment", "policy"_a = ds::AutoAugmentPolicy::kImageNet,
      "interpolation"_a = ds::InterpolationMode::kNearestNeighbour, "fill_value"_a = std::vector<int>{0, 0, 0});
  add<RandAugment, int32_t, int32_t, int32_t, ds::InterpolationMode, Many<uint8_t>>(
      module, "RandAugment", "num_ops"_a = 2, "magnitude"_a = 9, "num_magnitude_bins"_a = 31,
      "interpolation"_a = ds::InterpolationMode::kNearestNeighbour, "fill_value"_a = std::vector<int>{0, 0, 0});
  add<TrivialAugmentWide, int32_t, ds::InterpolationMode, Many<uint8_t>>(
      module, "TrivialAugmentWide", "num_magnitude_bins"_a = 31,
      "interpolation"_a = ds::InterpolationMode::kNearestNeighbour, "fill_value"_a = std::vector<int>{0, 0, 0});
  add<UniformAugment, Transforms, int32_t>(module, "UniformAugment", "transforms"_a, "num_ops"_a = 2);
  add<CutMixBatch, ds::ImageBatchFormat, float, float>(module, "CutMixBatch", "image_batch_format"_a, "alpha"_a = 1.0,
                                                       "prob"_a = 1.0);
  add<MixUpBatch, float>(module, "MixUpBatch", "alpha"_a = 1.0);
  add<NormalizePad, Many<float>, Many<float>, std::string, bool>(module, "NormalizePad", "mean"_a, "std"_a,
                                                                 "dtype"_a = "float32", "is_hwc"_a = true);
  add<ToTensor, DTypeLike>(module, "ToTensor", "output_type"_a = "float32");
  add_constructor<float, ds::InterpolationMode, bool, Many<float>, Many<uint8_t>>(
      add<Rotate, ds::FixRotationAngle>(module, "Rotate", "angle_id"_a), "degrees"_a,
      "resample"_a = ds::InterpolationMode::kNearestNeighbour, "expand"_a = false, "center"_a = std::vector<double>(),
      "fill_value"_a = std::vector<int>{0, 0, 0});
  nb::class_<Bound<RandomSelectSubpolicy>, Transform>(module, "RandomSelectSubpolicy")
      .def("__init__", make_subpolicy, "policy"_a);
}

}  // namespace sporeling::python
