#include "data/image/colour.h"

#include <cmath>
#include <numeric>

#include "data/image/filter.h"

namespace sporeling::data {
namespace {

using Histogram = std::array<int64_t, 256>;
using Levels = std::array<uint8_t, 256>;

/// Applies `change` to each element, whatever its channel.
template <typename Change>
Image map_elements(const Image& image, const Change& change) {
  Image result = image.blank(image.size());
  with_element_type(image, [&]<typename T>(T) {
    std::ranges::transform(image.tensor().elements<T>(), result.row<T>(0),
                           [&](T x) { return to_element<T>(change(x)); });
  });
  return result;
}

/// Looks each channel up in the levels that `levels_for` gives for its histogram.
Image map_by_histogram(const Image& image, const std::function<Levels(Histogram&)>& levels_for) {
  image.expect_bytes();
  Image result = image.blank(image.size());
  const std::span<uint8_t> in = image.tensor().elements<uint8_t>();
  auto* out = result.row<uint8_t>(0);
  const size_t channels = image.channels();
  for (size_t c = 0; c < channels; ++c) {
    Histogram counts = {};
    for (size_t at = c; at < in.size(); at += channels) ++counts[in[at]];
    const Levels levels = levels_for(counts);
    for (size_t at = c; at < in.size(); at += channels) out[at] = levels[in[at]];
  }
  return result;
}

Levels unchanged_levels() {
  Levels levels;
  std::iota(levels.begin(), levels.end(), 0);
  return levels;
}

/// The first level from one end that is left when `dropped` pixels are taken from there.
int level_past(const Histogram& counts, int64_t dropped, bool from_top) {
  for (int i = 0; i < 256; ++i) {
    const int level = from_top ? 255 - i : i;
    if ((dropped -= counts[level]) < 0) return level;
  }
  return from_top ? 0 : 255;
}

/// OpenCV's 8-bit HSV divides the circle by 256 on the way in, and by 255 on the way out.
void turn_hue(int red, int green, int blue, int shift, float* out) {
  const int value = std::max({red, green, blue});
  const int range = value - std::min({red, green, blue});
  const auto ratio = [](int numerator, double scale, int denominator) {
    return denominator == 0 ? 0 : static_cast<int>((numerator * std::lrint(scale * 4096 / denominator) + 2048) >> 12);
  };
  const int sixths = value == red ? green - blue : value == green ? blue - red + 2 * range : red - green + 4 * range;
  const float hue = static_cast<float>((ratio(sixths, 256, 6 * range) + shift) & 255) * 6 / 255;
  const float chroma = static_cast<float>(value * ratio(range, 255, value)) / 255;
  for (int c = 0; c < 3; ++c) {
    const float phase = std::fmod(hue + static_cast<float>(5 - 2 * c), 6.0F);
    out[c] = static_cast<float>(value) - chroma * std::clamp(std::min(phase, 4 - phase), 0.0F, 1.0F);
  }
}

}  // namespace

Image reorder_channels(const Image& image, std::span<const int64_t> order) {
  const float opaque = image.dtype() == DType::kU8 ? 255 : 1;
  return map_pixels(image, std::ssize(order), [&](const auto* in, float* out) {
    for (const int64_t channel : order) *out++ = channel < 0 ? opaque : in[channel];
  });
}

Image grey(const Image& image, bool is_bgr) {
  expect(image.channels() >= 3, "the image must be in colour, but is ", image.tensor().type());
  const int red = is_bgr ? 2 : 0;
  return map_pixels(image, 0, [&]<typename T>(const T* in, float* out) {
    if constexpr (std::is_same_v<T, float>) {
      *out = 0.299F * in[red] + 0.587F * in[1] + 0.114F * in[2 - red];
    } else {
      *out = (9798 * in[red] + 19235 * in[1] + 3735 * in[2 - red] + (1 << 14)) >> 15;
    }
  });
}

Tensor blend(const Tensor& first, const Tensor& second, float share) {
  Tensor result(first.type());
  with_element_type(Image(first), [&]<typename T>(T) {
    std::ranges::transform(first.elements<T>(), second.elements<T>(), result.elements<T>().begin(),
                           [&](T a, T b) { return to_element<T>(share * a + (1 - share) * b); });
  });
  return result;
}

Image adjust_brightness(const Image& image, float factor) {
  return map_elements(image, [&](float x) { return x * factor; });
}

Image adjust_contrast(const Image& image, float factor) {
  const Tensor levels = cast((image.channels() == 1 ? image : grey(image)).tensor(), DType::kF32);
  const std::span<float> all = levels.elements<float>();
  auto mean = static_cast<float>(std::accumulate(all.begin(), all.end(), 0.0) / static_cast<double>(all.size()));
  if (image.dtype() == DType::kU8) mean = rounded<uint8_t>(mean);
  return map_elements(image, [&](float x) { return factor * x + (1 - factor) * mean; });
}

Image adjust_saturation(const Image& image, float factor) {
  if (image.channels() == 1) return image;
  image.expect_channels(3);
  return Image(blend(image.tensor(), reorder_channels(grey(image), std::array<int64_t, 3>{}).tensor(), factor));
}

Image adjust_sharpness(const Image& image, float factor) {
  if (image.height() < 3 || image.width() < 3) return image;
  // The smoothing kernel is a box of ones with 5 in the middle, and leaves the border alone.
  constexpr std::array kBox = {1.0, 1.0, 1.0};
  const Image exact(cast(image.tensor(), DType::kF32));
  const Image smooth(blend(convolve(exact, kBox, kBox).tensor(), exact.tensor(), 9.0F / 13));
  const Image inner = crop(smooth, {1, 1, {image.height() - 2, image.width() - 2}});
  const Image blurred(image.tensor().clone());
  paste(blurred,
        image.dtype() == DType::kU8 ? Image(cast(map_elements(inner, rounded<uint8_t>).tensor(), DType::kU8)) : inner,
        1, 1);
  return Image(blend(image.tensor(), blurred.tensor(), factor));
}

Image adjust_hue(const Image& image, float turn) {
  if (image.channels() == 1) return image;
  image.expect_bytes();
  image.expect_channels(3);
  const int shift = static_cast<int>(turn * 255);
  return map_pixels(image, 3, [&](const auto* in, float* out) { turn_hue(in[0], in[1], in[2], shift, out); });
}

Image adjust_gamma(const Image& image, float gamma, float gain) {
  if (image.dtype() != DType::kU8)
    return map_elements(image, [&](float x) { return std::clamp(gain * std::pow(x, gamma), 0.0F, 1.0F); });
  std::array<float, 256> levels;
  for (int i = 0; i < 256; ++i) levels[i] = std::floor(std::pow(static_cast<float>(i) / 255, gamma) * 255.999F * gain);
  return map_elements(image, [&](auto x) { return levels[static_cast<uint8_t>(x)]; });
}

Image add_colour(const Image& image, const Colour& colour) {
  image.expect_channels(3);
  return map_pixels(image, 3, [&](const auto* in, float* out) {
    for (int c = 0; c < 3; ++c) out[c] = in[c] + colour[c];
  });
}

Image invert(const Image& image) {
  return map_elements(image, [](float x) { return 255 - x; });
}

Image posterize(const Image& image, int bits) {
  image.expect_bytes();
  return map_elements(image, [&](int x) { return static_cast<float>(x & (0xFF00 >> bits)); });
}

Image solarize(const Image& image, float low, float high) {
  return map_elements(image, [&](float x) { return x >= low && (x <= high || low == high) ? 255 - x : x; });
}

Image auto_contrast(const Image& image, float cutoff_percent, std::span<const uint32_t> ignored) {
  return map_by_histogram(image, [&](Histogram& counts) {
    for (const uint32_t level : ignored) counts[level] = 0;
    const auto dropped =
        static_cast<int64_t>(std::accumulate(counts.begin(), counts.end(), 0.0) * cutoff_percent / 100);
    const int low = level_past(counts, dropped, false);
    const int high = level_past(counts, dropped, true);
    Levels levels = unchanged_levels();
    if (high <= low) return levels;
    const float scale = 255.0F / static_cast<float>(high - low);
    for (uint8_t& level : levels)
      level = std::clamp(static_cast<int>(level * scale - static_cast<float>(low) * scale), 0, 255);
    return levels;
  });
}

Image equalize(const Image& image) {
  return map_by_histogram(image, [&](Histogram& counts) {
    const int64_t brighter = image.pixels() - std::exchange(counts[level_past(counts, 0, false)], 0);
    Levels levels = unchanged_levels();
    int64_t so_far = 0;
    for (int i = 0; i < 256 && brighter > 0; ++i)
      levels[i] =
          to_element<uint8_t>(static_cast<float>(so_far += counts[i]) * (255.0F / static_cast<float>(brighter)));
    return levels;
  });
}

}  // namespace sporeling::data
