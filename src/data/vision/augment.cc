#include <cmath>
#include <numbers>

#include "data/image/colour.h"
#include "data/vision/policies.h"
#include "data/vision/steps.h"
#include "include/dataset/vision.h"

namespace sporeling::data {
namespace {

using namespace policies;

/// What the changes do at full strength.
struct Extremes {
  double shear = 0.3;  ///< In radians.
  double shift = 0;    ///< In pixels; 0 is 150 for every 331 of the image.
  double degrees = 30;
  double factor = 0.9;
  double dropped_bits = 4;
  double brightest = 255;  ///< Where solarizing starts at no strength.
};

/// `strength` is from 0 to 1. Its direction is drawn.
Image apply(Change change, double strength, const Extremes& most, const Image& image, const Sampling& sampling,
            Random& random) {
  const double amount = random.chance(0.5) ? strength : -strength;
  const auto move = [&](Point shift, Point shear) {
    return warp(image, affine_matrix(image.size(), 0, shift, 1, shear), image.size(), sampling);
  };
  const auto shift = [&](int64_t extent) {
    return std::trunc(amount * (most.shift != 0 ? most.shift : 150.0 / 331 * static_cast<double>(extent)));
  };
  const double shear = amount * most.shear * 180 / std::numbers::pi;
  const auto factor = static_cast<float>(1 + amount * most.factor);
  const auto threshold = static_cast<float>((1 - strength) * most.brightest);
  switch (change) {
    case kShearX: return move({}, {shear, 0});
    case kShearY: return move({}, {0, shear});
    case kTranslateX: return move({shift(image.width()), 0}, {});
    case kTranslateY: return move({0, shift(image.height())}, {});
    case kRotate: return rotate(image, amount * most.degrees, centre_of(image.size()), false, sampling);
    case kBrightness: return adjust_brightness(image, factor);
    case kColor: return adjust_saturation(image, factor);
    case kContrast: return adjust_contrast(image, factor);
    case kSharpness: return adjust_sharpness(image, factor);
    case kPosterize: return posterize(image, static_cast<int>(std::lround(8 - strength * most.dropped_bits)));
    case kSolarize: return solarize(image, threshold, threshold);
    case kAutoContrast: return auto_contrast(image, 0, {});
    case kEqualize: return equalize(image);
    case kInvert: return invert(image);
    default: return image;
  }
}

Change any_change(Random& random) { return static_cast<Change>(random.below(kInvert)); }

double beta(double alpha, Random& random) {
  std::gamma_distribution<double> gamma(alpha);
  const double first = gamma(random);
  const double sum = first + gamma(random);
  return sum > 0 ? first / sum : static_cast<double>(random.below(2));
}

/// `mix` changes an image with the help of another, and returns how much of the first is left.
Step mixing(std::function<float(Tensor& image, const Tensor& other, Random& random)> mix) {
  return [mix = std::move(mix)](Row& row, Random& random) {
    expect_columns(row, 2);
    const Shape& shape = row[0].shape();
    expect(shape.rank() == 4 && shape[0] > 0 && row[1].shape().rank() >= 2 && row[1].shape()[0] == shape[0],
           "the columns must be a batch of images and its one-hot labels, not ", row[0].type(), " and ", row[1].type());
    const Tensor labels = cast(row[1], DType::kF32).reshaped({shape[0], 1, row[1].count() / shape[0]});
    Row images;
    Row mixed;
    for (const int64_t other : random.permutation(shape[0])) {
      const int64_t own = std::ssize(images);
      const float share = mix(images.emplace_back(entry(row[0], own)), entry(row[0], other), random);
      mixed.push_back(blend(entry(labels, own), entry(labels, other), share));
    }
    row = {stack(images), stack(mixed).reshaped(row[1].shape())};
  };
}

}  // namespace
}  // namespace sporeling::data

namespace mindspore::dataset::vision {

using namespace sporeling::data;
using sporeling::Tensor;

AutoAugment::AutoAugment(AutoAugmentPolicy policy, InterpolationMode interpolation,
                         const std::vector<uint8_t>& fill_value)
    : TensorTransform(transform("AutoAugment", [&] {
        const Policy* entries =
            std::array{&kImageNet, &kCifar10, &kSvhn}[static_cast<size_t>(within(policy, 0, 2, "the policy"))];
        return on_images_drawing(
            [entries, sampling = sampling_from(interpolation, fill_value)](Image image, Random& random) {
              for (const Entry& entry : std::span(*entries).subspan(2 * random.below(std::ssize(*entries) / 2), 2)) {
                if (random.chance(entry.probability))
                  image = apply(entry.change, entry.magnitude / 9.0, {.brightest = 256}, image, sampling, random);
              }
              return image;
            });
      })) {}

RandAugment::RandAugment(int32_t num_ops, int32_t magnitude, int32_t num_magnitude_bins,
                         InterpolationMode interpolation, const std::vector<uint8_t>& fill_value)
    : TensorTransform(transform("RandAugment", [&] {
        within(num_ops, 0, kLargest, "the number of operations");
        const double last = within(num_magnitude_bins, 2, kLargest, "the number of bins") - 1;
        return on_images_drawing([num_ops, strength = within(magnitude, 0, last, "the magnitude") / last,
                                  sampling = sampling_from(interpolation, fill_value)](Image image, Random& random) {
          for (int i = 0; i < num_ops; ++i) image = apply(any_change(random), strength, {}, image, sampling, random);
          return image;
        });
      })) {}

TrivialAugmentWide::TrivialAugmentWide(int32_t num_magnitude_bins, InterpolationMode interpolation,
                                       const std::vector<uint8_t>& fill_value)
    : TensorTransform(transform("TrivialAugmentWide", [&] {
        return on_images_drawing(
            [bins = within(num_magnitude_bins, 2, kLargest, "the number of bins"),
             sampling = sampling_from(interpolation, fill_value)](const Image& image, Random& random) {
              const double strength = static_cast<double>(random.below(bins)) / (bins - 1);
              return apply(any_change(random), strength,
                           {.shear = 0.99, .shift = 32, .degrees = 135, .factor = 0.99, .dropped_bits = 6}, image,
                           sampling, random);
            });
      })) {}

RandomSelectSubpolicy::RandomSelectSubpolicy(detail::Parsed,
                                             const std::vector<std::vector<std::pair<Operation, double>>>& policy)
    : TensorTransform(transform("RandomSelectSubpolicy", [&] {
        check(!policy.empty(), "there are no subpolicies");
        std::vector<Step> choices;
        for (const auto& subpolicy : policy) {
          std::vector<Step> steps(subpolicy.size());
          std::ranges::transform(subpolicy, steps.begin(),
                                 [](const auto& entry) { return sometimes(entry.second, step_of(entry.first)); });
          choices.push_back(in_turn(steps));
        }
        return one_of(choices);
      })) {}

UniformAugment::UniformAugment(detail::Parsed, const std::vector<Operation>& transforms, int32_t num_ops)
    : TensorTransform(transform("UniformAugment", [&] {
        within(num_ops, 1, static_cast<double>(transforms.size()), "the number of operations");
        return [num_ops, steps = steps_of(transforms)](Row& row, Random& random) {
          std::vector<int64_t> chosen = random.permutation(std::ssize(steps));
          chosen.resize(num_ops);
          std::ranges::sort(chosen);
          for (const int64_t index : chosen) {
            if (random.chance(0.5)) steps[index](row, random);
          }
        };
      })) {}

MixUpBatch::MixUpBatch(float alpha)
    : TensorTransform(transform("MixUpBatch", [&] {
        return [alpha = within(alpha, 1 / kLargest, kLargest, "alpha")](Row& row, Random& random) {
          mixing([share = static_cast<float>(beta(alpha, random))](Tensor& image, const Tensor& other, Random&) {
            image = blend(image, other, share);
            return share;
          })(row, random);
        };
      })) {}

CutMixBatch::CutMixBatch(ImageBatchFormat image_batch_format, float alpha, float prob)
    : TensorTransform(transform("CutMixBatch", [&] {
        within(alpha, 1 / kLargest, kLargest, "alpha");
        within(prob, 0, 1, "the probability");
        return mixing([=, is_hwc = image_batch_format == ImageBatchFormat::kNHWC](Tensor& own, const Tensor& other,
                                                                                  Random& random) {
          if (!random.chance(prob)) return 1.0F;
          const Image image = is_hwc ? Image(own.clone()) : channels_last(own);
          const double side = std::sqrt(1 - beta(alpha, random));
          const auto cut = [&](int64_t extent) {
            const int64_t middle = random.below(extent);
            const auto reach = static_cast<int64_t>(side * static_cast<double>(extent) / 2);
            return std::pair(std::max<int64_t>(middle - reach, 0), std::min(middle + reach, extent));
          };
          const auto [top, bottom] = cut(image.height());
          const auto [left, right] = cut(image.width());
          if (top == bottom || left == right) return 1.0F;
          const Image patch =
              crop(is_hwc ? Image(other) : channels_last(other), {top, left, {bottom - top, right - left}});
          paste(image, patch, top, left);
          own = is_hwc ? image.tensor() : channels_first(image);
          return 1 - static_cast<float>(patch.pixels()) / static_cast<float>(image.pixels());
        });
      })) {}

}  // namespace mindspore::dataset::vision
