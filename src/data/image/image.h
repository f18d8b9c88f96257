#pragma once

#include <algorithm>
#include <array>

#include "data/core/failure.h"
#include "data/core/tensors.h"

namespace sporeling::data {

struct Size {
  int64_t height = 0;
  int64_t width = 0;

  friend bool operator==(const Size&, const Size&) = default;
};

struct Rectangle {
  int64_t top = 0;
  int64_t left = 0;
  Size size;
};

/// Red, green and blue. Further channels take the last.
using Colour = std::array<float, 3>;

/// Fails unless an image may have this size.
void expect_size(Size size);

/// A tensor of numbers that is [height, width] or [height, width, channels], and is not empty.
class Image {
 public:
  explicit Image(Tensor tensor);
  /// With its elements unset. No channels stand for an image without that axis.
  Image(DType dtype, Size size, int64_t channels);

  /// A new image of this type and these channels.
  Image blank(Size size) const { return {dtype(), size, tensor_.shape().rank() == 2 ? 0 : channels()}; }

  const Tensor& tensor() const { return tensor_; }
  DType dtype() const { return tensor_.dtype(); }
  int64_t height() const { return tensor_.shape()[0]; }
  int64_t width() const { return tensor_.shape()[1]; }
  Size size() const { return {height(), width()}; }
  int64_t pixels() const { return height() * width(); }
  int64_t channels() const { return tensor_.shape().rank() == 2 ? 1 : tensor_.shape()[2]; }
  size_t pixel_bytes() const { return channels() * size_of(dtype()); }
  std::byte* bytes_at(int64_t y, int64_t x) const { return tensor_.bytes() + (y * width() + x) * pixel_bytes(); }

  template <typename T>
  T* row(int64_t y) const {
    return reinterpret_cast<T*>(tensor_.bytes()) + y * width() * channels();
  }

  void expect_channels(int64_t count) const;
  void expect_bytes() const;

 private:
  Tensor tensor_;
};

/// To the nearest level, halves to even, within 0 to 255. Floats stay as they are.
template <typename T>
float rounded(float value) {
  constexpr float kDropsFraction = 0x1.8p23F;  // Unlike a call to round, this vectorises on every x86-64.
  return std::is_same_v<T, float> ? value : std::min(255.0F, std::max(0.0F, value + kDropsFraction - kDropsFraction));
}

template <typename T>
T to_element(float value) {
  return static_cast<T>(rounded<T>(value));
}

/// Calls `compute` with a zero of the image's type, which must be uint8 or float32.
template <typename Compute>
auto with_element_type(const Image& image, const Compute& compute) {
  if (image.dtype() == DType::kU8) return compute(uint8_t{});
  expect(image.dtype() == DType::kF32, "the image must be uint8 or float32, not ", image.dtype());
  return compute(float{});
}

/// Calls `compute(in, out)` for each pixel: it reads `in` of the image's type, and writes floats to `out`. The
/// channels of the result, at most four, are as `Image` takes them.
template <typename Compute>
Image map_pixels(const Image& image, int64_t channels, const Compute& compute) {
  Image result(image.dtype(), image.size(), channels);
  with_element_type(image, [&]<typename T>(T) {
    const int64_t from = image.channels();
    const int64_t to = result.channels();
    const T* in = image.row<T>(0);
    T* out = result.row<T>(0);
    for (int64_t at = 0, count = image.pixels(); at < count; ++at) {
      std::array<float, 4> pixel{};
      compute(in + at * from, pixel.data());
      for (int64_t c = 0; c < to; ++c) out[at * to + c] = to_element<T>(pixel[c]);
    }
  });
  return result;
}

}  // namespace sporeling::data
