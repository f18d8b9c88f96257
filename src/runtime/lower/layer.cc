#include "runtime/lower/layer.h"

#include "base/integers.h"

namespace sporeling {

Layout pixels_by_channels(int rank) {
  Dims pixels = Dims::iota(rank);
  pixels.erase(1);
  return {pixels, {1}};
}

Slides::Slides(const Window& window, const Shape& input) {
  const auto along = [&](int axis) {
    const WindowAxis resolved = window.resolve(axis, input[axis + 2]);
    return kernels::Slide{resolved.size, resolved.stride, resolved.dilation, resolved.pad_begin, resolved.pad_end};
  };
  if (input.rank() == 4) y = along(0);
  x = along(input.rank() - 3);
}

kernels::Range landing(const kernels::Slide& slide, int64_t tap, int64_t windows, int64_t extent) {
  const int64_t first = tap * slide.dilation - slide.pad_begin;
  return {ceil_div(std::max<int64_t>(-first, 0), slide.stride),
          std::min(windows, ceil_div(std::max<int64_t>(extent - first, 0), slide.stride))};
}

bool is_too_sparse(const Slides& slides, const ImageSize& input, const ImageSize& output) {
  const auto reached =
      static_cast<double>(slides.y.reach(output.height)) * static_cast<double>(slides.x.reach(output.width));
  return reached > 16.0 * static_cast<double>(input.pixels() + output.pixels()) + 16384;
}

bool Slides::is_one_pixel() const {
  const auto is_plain = [](const kernels::Slide& s) { return s.size == 1 && s.pad_begin == 0 && s.pad_end == 0; };
  return is_plain(y) && is_plain(x);
}

}  // namespace sporeling
