#include "data/image/colour.h"

#include "data/vision/steps.h"
#include "include/dataset/vision.h"

namespace sporeling::data {
namespace {

using Adjust = Image (*)(const Image&, float);
using mindspore::dataset::ConvertMode;

Step adjusting(Adjust adjust, const std::vector<float>& factors, double least = 0, double most = kLargest) {
  return on_images_drawing(
      [adjust, range = range_of(factors, least, most, "the factor")](const Image& image, Random& random) {
        return adjust(image, static_cast<float>(range.draw(random)));
      });
}

Step converting(ConvertMode mode) {
  struct Conversion {
    int64_t channels;
    std::vector<int64_t> order;  ///< Empty for grey.
  };
  const std::array<Conversion, 12> conversions = {Conversion{3, {0, 1, 2, -1}},
                                                  Conversion{4, {0, 1, 2}},
                                                  Conversion{3, {2, 1, 0, -1}},
                                                  Conversion{4, {2, 1, 0}},
                                                  Conversion{3, {2, 1, 0}},
                                                  Conversion{4, {2, 1, 0, 3}},
                                                  Conversion{3},
                                                  Conversion{3},
                                                  Conversion{1, {0, 0, 0}},
                                                  Conversion{1, {0, 0, 0, -1}},
                                                  Conversion{4},
                                                  Conversion{4}};
  return on_images(
      [mode, conversion = conversions[static_cast<size_t>(within(mode, 0, 11, "the mode"))]](const Image& image) {
        image.expect_channels(conversion.channels);
        const bool is_bgr = mode == ConvertMode::COLOR_BGR2GRAY || mode == ConvertMode::COLOR_BGRA2GRAY;
        return conversion.order.empty() ? grey(image, is_bgr) : reorder_channels(image, conversion.order);
      });
}

Step stretching(float cutoff, const std::vector<uint32_t>& ignored) {
  check(cutoff >= 0 && cutoff < 50, "the cutoff must be at least 0 and below 50");
  for (const uint32_t level : ignored) within(level, 0, 255, "an ignored level");
  return on_images([=](const Image& image) { return auto_contrast(image, cutoff, ignored); });
}

int draw_whole(const Range& range, Random& random) {
  return static_cast<int>(range.low) + static_cast<int>(random.below(static_cast<int64_t>(range.high - range.low) + 1));
}

Step posterizing(const std::vector<uint8_t>& bits) {
  return on_images_drawing([range = range_of(bits, 0, 8, "the number of bits")](const Image& image, Random& random) {
    return posterize(image, draw_whole(range, random));
  });
}

/// ImageNet's principal colours, times their eigenvalues: Krizhevsky and others, 2012.
constexpr std::array<std::array<double, 3>, 3> kLights = {{{55.46 * -0.5675, 55.46 * -0.5808, 55.46 * -0.5836},
                                                           {4.794 * 0.7192, 4.794 * -0.0045, 4.794 * -0.6948},
                                                           {1.148 * 0.4009, 1.148 * -0.8140, 1.148 * 0.4203}}};

}  // namespace
}  // namespace sporeling::data

namespace mindspore::dataset::vision {

using namespace sporeling::data;

AdjustBrightness::AdjustBrightness(float brightness_factor)
    : TensorTransform(
          transform("AdjustBrightness", [&] { return adjusting(adjust_brightness, {brightness_factor}); })) {}

AdjustContrast::AdjustContrast(float contrast_factor)
    : TensorTransform(transform("AdjustContrast", [&] { return adjusting(adjust_contrast, {contrast_factor}); })) {}

AdjustHue::AdjustHue(float hue_factor)
    : TensorTransform(transform("AdjustHue", [&] { return adjusting(adjust_hue, {hue_factor}, -0.5, 0.5); })) {}

AdjustSaturation::AdjustSaturation(float saturation_factor)
    : TensorTransform(
          transform("AdjustSaturation", [&] { return adjusting(adjust_saturation, {saturation_factor}); })) {}

RandomColor::RandomColor(float t_lb, float t_ub)
    : TensorTransform(transform("RandomColor", [&] {
        return adjusting(adjust_saturation, {t_lb, t_ub});
      })) {}

AdjustSharpness::AdjustSharpness(float sharpness_factor)
    : TensorTransform(transform("AdjustSharpness", [&] { return adjusting(adjust_sharpness, {sharpness_factor}); })) {}

RandomSharpness::RandomSharpness(const std::vector<float>& degrees)
    : TensorTransform(transform("RandomSharpness", [&] { return adjusting(adjust_sharpness, degrees); })) {}

RandomAdjustSharpness::RandomAdjustSharpness(float degree, float prob)
    : TensorTransform(
          transform("RandomAdjustSharpness", [&] { return sometimes(prob, adjusting(adjust_sharpness, {degree})); })) {}

RandomColorAdjust::RandomColorAdjust(const std::vector<float>& brightness, const std::vector<float>& contrast,
                                     const std::vector<float>& saturation, const std::vector<float>& hue)
    : TensorTransform(transform("RandomColorAdjust", [&] {
        std::vector<Step> steps = {adjusting(adjust_brightness, brightness), adjusting(adjust_contrast, contrast),
                                   adjusting(adjust_saturation, saturation), adjusting(adjust_hue, hue, -0.5, 0.5)};
        if (hue.front() == 0 && hue.back() == 0) steps.pop_back();  // The way through HSV and back is not exact.
        return [steps](Row& row, Random& random) {
          for (const int64_t index : random.permutation(std::ssize(steps))) steps[index](row, random);
        };
      })) {}

AdjustGamma::AdjustGamma(float gamma, float gain)
    : TensorTransform(transform("AdjustGamma", [&] {
        within(gamma, 0, kLargest, "gamma");
        return on_images([=](const Image& image) { return adjust_gamma(image, gamma, gain); });
      })) {}

AutoContrast::AutoContrast(float cutoff, const std::vector<uint32_t>& ignore)
    : TensorTransform(transform("AutoContrast", [&] { return stretching(cutoff, ignore); })) {}

RandomAutoContrast::RandomAutoContrast(float cutoff, const std::vector<uint32_t>& ignore, float prob)
    : TensorTransform(transform("RandomAutoContrast", [&] { return sometimes(prob, stretching(cutoff, ignore)); })) {}

Equalize::Equalize() : TensorTransform(transform("Equalize", [] { return on_images(equalize); })) {}

RandomEqualize::RandomEqualize(float prob)
    : TensorTransform(transform("RandomEqualize", [&] { return sometimes(prob, on_images(equalize)); })) {}

Invert::Invert() : TensorTransform(transform("Invert", [] { return on_images(invert); })) {}

RandomInvert::RandomInvert(float prob)
    : TensorTransform(transform("RandomInvert", [&] { return sometimes(prob, on_images(invert)); })) {}

Posterize::Posterize(uint8_t bits) : TensorTransform(transform("Posterize", [&] { return posterizing({bits}); })) {}

RandomPosterize::RandomPosterize(const std::vector<uint8_t>& bit_range)
    : TensorTransform(transform("RandomPosterize", [&] { return posterizing(bit_range); })) {}

Solarize::Solarize(const std::vector<float>& threshold)
    : TensorTransform(transform("Solarize", [&] {
        return on_images([range = range_of(threshold, 0, 255, "the threshold")](const Image& image) {
          return solarize(image, range.low, range.high);
        });
      })) {}

RandomSolarize::RandomSolarize(const std::vector<uint8_t>& threshold)
    : TensorTransform(transform("RandomSolarize", [&] {
        return on_images_drawing(
            [range = range_of(threshold, 0, 255, "the threshold")](const Image& image, Random& random) {
              const auto [low, high] = std::minmax({draw_whole(range, random), draw_whole(range, random)});
              return solarize(image, low, high);
            });
      })) {}

RandomLighting::RandomLighting(float alpha)
    : TensorTransform(transform("RandomLighting", [&] {
        return on_images_drawing([alpha = within(alpha, 0, kLargest, "alpha")](const Image& image, Random& random) {
          Colour light = {};
          for (const auto& principal : kLights) {
            const double weight = alpha * std::normal_distribution()(random);
            for (int c = 0; c < 3; ++c) light[c] += static_cast<float>(weight * principal[c]);
          }
          return add_colour(image, light);
        });
      })) {}

ConvertColor::ConvertColor(ConvertMode convert_mode)
    : TensorTransform(transform("ConvertColor", [&] { return converting(convert_mode); })) {}

RGB2BGR::RGB2BGR() : TensorTransform(transform("RGB2BGR", [] { return converting(ConvertMode::COLOR_RGB2BGR); })) {}

SwapRedBlue::SwapRedBlue()
    : TensorTransform(transform("SwapRedBlue", [] { return converting(ConvertMode::COLOR_RGB2BGR); })) {}

RGB2GRAY::RGB2GRAY() : TensorTransform(transform("RGB2GRAY", [] { return converting(ConvertMode::COLOR_RGB2GRAY); })) {}

RGBA2BGR::RGBA2BGR() : TensorTransform(transform("RGBA2BGR", [] { return converting(ConvertMode::COLOR_RGBA2BGR); })) {}

RGBA2RGB::RGBA2RGB() : TensorTransform(transform("RGBA2RGB", [] { return converting(ConvertMode::COLOR_RGBA2RGB); })) {}

}  // namespace mindspore::dataset::vision
