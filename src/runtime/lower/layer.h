#pragma once

#include <algorithm>
#include <functional>
#include <optional>

#include "ir/ops/window.h"
#include "runtime/lower/fusion.h"

namespace sporeling {

/// The sizes of a tensor [batch, channels, spatial...] with one or two spatial axes. One alone is the width.
struct ImageSize {
  explicit ImageSize(const Shape& shape)
      : batch(shape[0]), channels(shape[1]), height(shape.rank() == 4 ? shape[2] : 1), width(shape.back()) {}

  int64_t pixels() const { return height * width; }

  int64_t batch;
  int64_t channels;
  int64_t height;
  int64_t width;
};

/// A matrix with a row for each pixel of each image.
Layout pixels_by_channels(int rank);

/// How a window slides over an input of this shape.
struct Slides {
  Slides() = default;
  Slides(const Window& window, const Shape& input);

  bool is_one_pixel() const;

  kernels::Slide y;
  kernels::Slide x;
};

/// Of so many windows along one axis, those whose `tap` lands inside `extent`.
kernels::Range landing(const kernels::Slide& slide, int64_t tap, int64_t windows, int64_t extent);

/// Whether padding, strides or dilations would make a padded copy of the input out of all proportion to the job.
bool is_too_sparse(const Slides& slides, const ImageSize& input, const ImageSize& output);

/// An image of any type of element. Its steps count those.
struct AnyImage : kernels::ImageOf<std::byte> {
  template <typename T>
  kernels::ImageOf<T> as() const {
    return {reinterpret_cast<T*>(data), height, width, pixel_step, row_step, rows_kept};
  }
  std::byte* pixel(int64_t y, int64_t channel) const {
    return data + (y % rows_kept * row_step + channel) * element_size;
  }

  int64_t element_size = 0;
};

/// The part of a layer's output that one call computes.
struct Band {
  int64_t image = 0;
  AnyImage input;   ///< Starts at the band's first channel if the layer is channelwise.
  AnyImage output;  ///< Starts at the band's first channel. The band's rows are consecutive in it.
  kernels::Range rows;
  kernels::Range channels;
  float* scratch = nullptr;

  /// Of row `y`, among the pixels of every image.
  int64_t first_pixel(int64_t y) const { return (image * output.height + y) * output.width; }
  /// For an integer kernel that writes from there on.
  kernels::Destination destination(int64_t y, int64_t channel) const {
    return {output.pixel(y, channel - channels.begin), output.pixel_step, first_pixel(y), channel};
  }
  /// Calls `body(rows)` for runs of rows whose input pixels, at that stride, come before the ring wraps round.
  template <typename Body>
  void for_each_stretch(int64_t stride, const Body& body) const {
    for (int64_t y = rows.begin; y < rows.end;) {
      const int64_t end =
          std::min(rows.end, y + (input.rows_kept - y * stride % input.rows_kept + stride - 1) / stride);
      body(kernels::Range{y, end});
      y = end;
    }
  }
};

/// An operation that can make any rows of its output from the few rows of input that they need.
struct Layer {
  ValueId input = kNoValue;
  ValueId result = kNoValue;
  kernels::Slide y;
  bool is_channelwise = false;    ///< Each channel of the output needs the same one of the input, and no other.
  bool is_pixelwise = false;      ///< The same, of pixels.
  bool reads_any_layout = false;  ///< Otherwise the input's channels must be consecutive.
  kernels::Panels slices;         ///< Where the output's channels can be cut.
  int64_t grain = 1;              ///< A band's first channel must be a multiple of this.
  int64_t weight_floats = 0;
  int64_t scratch_per_input_row = 0;  ///< In addition to what `needs` says.
  double work = 0;
  StepNeeds needs;
  std::function<void(const Frame&, const Band&)> run;

  /// For a convolution that is a plain matrix product: emits it as one, given its input and the layout of both sides.
  std::function<void(Lowering&, const View&, const Layout&)> emit_as_product;
};

// Each makes the layer that starts at `value`, with the nodes that fuse into it, or returns none having changed
// nothing. The layer's input need not be ready, and is then taken to have its channels last. Where
// the node reads a `ByteSource`, the input is its bytes.

std::optional<Layer> convolution_layer(Lowering& lowering, ValueId value);
std::optional<Layer> pool_layer(Lowering& lowering, ValueId value);
/// A scale or shift of each channel, as in a batch norm or the gate of a squeeze-and-excitation block.
std::optional<Layer> scaling_layer(Lowering& lowering, ValueId value);

}  // namespace sporeling
