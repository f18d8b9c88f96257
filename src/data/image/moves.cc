#include "data/image/moves.h"

namespace sporeling::data {
namespace {

std::vector<int64_t> span_of(int64_t first, int64_t count, int64_t extent, BorderType border) {
  std::vector<int64_t> indices(count);
  for (int64_t i = 0; i < count; ++i) indices[i] = border_index(first + i, extent, border);
  return indices;
}

Tensor pixel_of(const Image& image, const Colour& colour) {
  std::vector<float> values(image.channels(), colour.back());
  std::copy_n(colour.begin(), std::min(colour.size(), values.size()), values.begin());
  return cast(tensor_of(DType::kF32, {image.channels()}, values), image.dtype());
}

/// The part of `area` that lies within `size`, whose extents may not be positive.
Rectangle clipped(const Rectangle& area, Size size) {
  const int64_t top = std::max<int64_t>(area.top, 0);
  const int64_t left = std::max<int64_t>(area.left, 0);
  return {top,
          left,
          {std::min(area.top + area.size.height, size.height) - top,
           std::min(area.left + area.size.width, size.width) - left}};
}

}  // namespace

int64_t border_index(int64_t index, int64_t extent, BorderType border) {
  if (index >= 0 && index < extent) return index;
  if (border == BorderType::kConstant) return -1;
  if (border == BorderType::kEdge || extent == 1) return std::clamp<int64_t>(index, 0, extent - 1);
  const int64_t repeats_edge = border == BorderType::kSymmetric ? 1 : 0;
  const int64_t period = 2 * (extent - 1 + repeats_edge);
  const int64_t phase = (index % period + period) % period;
  return phase < extent ? phase : period - phase - repeats_edge;
}

Image pick(const Image& image, std::span<const int64_t> rows, std::span<const int64_t> columns, const Colour& fill) {
  Image result = image.blank({std::ssize(rows), std::ssize(columns)});
  const Tensor filler = pixel_of(image, fill);
  const size_t pixel = image.pixel_bytes();
  std::vector<int64_t> runs(columns.size(), 1);  // How many neighbours follow on from each column.
  for (int64_t x = std::ssize(columns) - 2; x >= 0; --x) {
    if (columns[x] >= 0 && columns[x + 1] == columns[x] + 1) runs[x] += runs[x + 1];
  }
  std::byte* to = result.bytes_at(0, 0);
  for (const int64_t y : rows) {
    const std::byte* from = y >= 0 ? image.bytes_at(y, 0) : nullptr;
    for (size_t x = 0; x < columns.size();) {
      const bool is_inside = from != nullptr && columns[x] >= 0;
      const int64_t count = is_inside ? runs[x] : 1;
      to = std::copy_n(is_inside ? from + columns[x] * pixel : filler.bytes(), count * pixel, to);
      x += count;
    }
  }
  return result;
}

Image window(const Image& image, const Rectangle& area, BorderType border, const Colour& fill) {
  if (area.top == 0 && area.left == 0 && area.size == image.size()) return image;
  expect_size(area.size);
  return pick(image, span_of(area.top, area.size.height, image.height(), border),
              span_of(area.left, area.size.width, image.width(), border), fill);
}

Image crop(const Image& image, const Rectangle& area) {
  expect(clipped(area, image.size()).size == area.size, "a crop of ", area.size.height, " x ", area.size.width, " at (",
         area.top, ", ", area.left, ") does not lie within ", image.tensor().type());
  return window(image, area);
}

Image flip(const Image& image, bool vertically, bool horizontally) {
  if (!vertically && !horizontally) return image;
  const auto order = [](int64_t extent, bool is_reversed) {
    return span_of(is_reversed ? extent : 0, extent, extent, BorderType::kSymmetric);
  };
  return pick(image, order(image.height(), vertically), order(image.width(), horizontally));
}

Image upright(const Image& image, int orientation) {
  if (orientation <= 4) return flip(image, orientation >= 3, orientation == 2 || orientation == 3);
  Shape shape = image.tensor().shape();
  std::swap(shape[0], shape[1]);
  return upright(Image(swap_axes(image.tensor(), image.height(), image.width(), shape)), orientation - 4);
}

void paste(const Image& target, const Image& patch, int64_t top, int64_t left) {
  expect(patch.dtype() == target.dtype() && patch.channels() == target.channels(), "cannot paste ",
         patch.tensor().type(), " into ", target.tensor().type());
  const Rectangle area = clipped({top, left, patch.size()}, target.size());
  for (int64_t y = area.top; y < area.top + area.size.height && area.size.width > 0; ++y) {
    std::copy_n(patch.bytes_at(y - top, area.left - left), area.size.width * patch.pixel_bytes(),
                target.bytes_at(y, area.left));
  }
}

Image erase(const Image& image, const Rectangle& area, const Colour& fill) {
  const Rectangle inside = clipped(area, image.size());
  if (inside.size.height <= 0 || inside.size.width <= 0) return image;
  Image result(image.tensor().clone());
  paste(result, window(image, {image.height(), 0, inside.size}, BorderType::kConstant, fill), inside.top, inside.left);
  return result;
}

Tensor channels_first(const Image& image) {
  if (image.tensor().shape().rank() == 2) return image.tensor();
  return swap_axes(image.tensor(), image.pixels(), image.channels(), {image.channels(), image.height(), image.width()});
}

Image channels_last(const Tensor& planes) {
  const Shape& shape = planes.shape();
  return Image(shape.rank() == 3 ? swap_axes(planes, shape[0], shape[1] * shape[2], {shape[1], shape[2], shape[0]})
                                 : planes);
}

}  // namespace sporeling::data
