#include "images.h"

#include <cmath>
#include <map>

#include "../text.h"
#include "include/dataset/vision.h"

namespace sporeling::cli {
namespace {

namespace vision = mindspore::dataset::vision;
using mindspore::dataset::InterpolationMode;

struct Preset {
  double share;  ///< Of the shorter side, that the crop keeps.
  std::string interpolation;
  std::vector<float> mean;
  std::vector<float> deviation;
};

Preset preset_named(const std::string& name) {
  const std::vector<float> mean = {0.485F, 0.456F, 0.406F};
  const std::vector<float> deviation = {0.229F, 0.224F, 0.225F};
  const std::map<std::string, Preset> presets = {
      {"", {0, "bilinear", {0}, {1}}},
      {"imagenet", {0.95, "bicubic", mean, deviation}},
      {"torchvision", {0.875, "bilinear", mean, deviation}},
      {"inception", {0.875, "bicubic", {0.5F}, {0.5F}}},
      {"clip", {1, "bicubic", {0.48145466F, 0.4578275F, 0.40821073F}, {0.26862954F, 0.26130258F, 0.27577711F}}}};
  return presets.at(name);
}

struct Axes {
  bool has_channels_first;
  int64_t channels;
  std::vector<int32_t> size;  ///< Empty if it is dynamic.
};

Axes axes_of(const Port& input) {
  const auto is_channels = [](int64_t extent) { return extent == 1 || extent == 3; };
  const Shape& shape = input.shape;
  const size_t rank = shape.size();
  if ((rank != 3 && rank != 4) || !(is_channels(shape[rank - 3]) || is_channels(shape.back())))
    fail("input {} is {}, which is no image of 1 or 3 channels", quote(input.name), type_text(input.type, shape));
  const bool is_first = rank == 4 ? is_channels(shape[1]) : !is_channels(shape.back());
  const auto* size = &shape[rank - (is_first ? 2 : 3)];
  Axes axes = {is_first, is_first ? shape[rank - 3] : shape.back()};
  if (size[0] > 0 && size[1] > 0) axes.size.assign(size, size + 2);
  return axes;
}

}  // namespace

std::vector<std::shared_ptr<mindspore::dataset::TensorTransform>> image_transforms(const Port& input,
                                                                                   const Preparation& preparation) {
  const Axes axes = axes_of(input);
  const Preset preset = preset_named(preparation.preset);
  auto [name, size, crop, interpolation, scale, mean, deviation, is_bgr, sample_rate] = preparation;
  if (crop.empty() && (preset.share > 0 || size.size() == 1)) crop = axes.size;
  if (crop.empty() && preset.share > 0) crop = {224};
  if (size.empty())
    size = preset.share > 0 ? std::vector{static_cast<int32_t>(std::ranges::max(crop) / preset.share)}
           : crop.empty()   ? axes.size
                            : size;
  const std::map<std::string, InterpolationMode> modes = {
      {"bilinear", InterpolationMode::kLinearPil},       {"bicubic", InterpolationMode::kCubicPil},
      {"nearest", InterpolationMode::kNearestNeighbour}, {"opencv-linear", InterpolationMode::kLinear},
      {"opencv-cubic", InterpolationMode::kCubic},       {"opencv-area", InterpolationMode::kArea}};

  std::vector<std::shared_ptr<mindspore::dataset::TensorTransform>> steps;
  if (!size.empty())
    steps.push_back(
        std::make_shared<vision::Resize>(size, modes.at(interpolation.empty() ? preset.interpolation : interpolation)));
  if (!crop.empty()) steps.push_back(std::make_shared<vision::CenterCrop>(crop, vision::CenterCrop::Rounding::kToEven));
  if (is_bgr) steps.push_back(std::make_shared<vision::SwapRedBlue>());
  if (axes.channels == 1) steps.push_back(std::make_shared<vision::RGB2GRAY>());
  if (axes.channels == 3 && axes.has_channels_first) steps.push_back(std::make_shared<vision::HWC2CHW>());
  const bool is_told = scale || !mean.empty() || !deviation.empty();
  const bool is_float = element_type(input.type).kind == ElementType::kFloat;
  if (!is_float && !is_told && input.type != mindspore::DataType::kNumberTypeUInt8)
    fail("input {} is {}; give --scale and --mean to say what it holds", quote(input.name),
         element_type(input.type).name);
  if (is_float || is_told) {
    if (mean.empty()) mean = preset.mean;
    if (deviation.empty()) deviation = preset.deviation;
    for (std::vector<float>* values : {&mean, &deviation}) {
      if (values->size() != 1 && std::ssize(*values) != axes.channels)
        fail("the mean and the deviation must have one value, or one for each of {}",
             counted(axes.channels, "channel"));
      values->resize(axes.channels, values->front());
      for (float& value : *values) value /= scale.value_or(1.0F / 255);
    }
    steps.push_back(
        std::make_shared<vision::Normalize>(mean, deviation, axes.channels == 1 || !axes.has_channels_first));
  }
  steps.push_back(std::make_shared<mindspore::dataset::transforms::TypeCast>(input.type));
  return steps;
}

Shape image_shape(const Port& input, Shape shape) {
  if (shape.size() == 3 && shape.back() == 1) shape.pop_back();
  if (shape.size() == 2) shape.insert(input.shape.back() == 1 ? shape.end() : shape.begin(), 1);
  if (input.shape.size() == 4) shape.insert(shape.begin(), 1);
  return shape;
}

}  // namespace sporeling::cli
