#pragma once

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

/// The part of a layer's output that one call computes.
struct Band {
  int64_t image = 0;
  kernels::Image input;   ///< Starts at the band's first channel if the layer is channelwise.
  kernels::Image output;  ///< Starts at the band's first channel. The band's rows are consecutive in it.
  kernels::Range rows;
  kernels::Range channels;
  float* scratch = nullptr;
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
  int64_t weight_floats = 0;
  int64_t scratch_per_input_row = 0;  ///< In addition to what `needs` says.
  double work = 0;
  StepNeeds needs;
  std::function<void(const Frame&, const Band&)> run;

  /// For a convolution that is a plain matrix product, what `emit_product` needs.
  struct Pointwise {
    ValueId value;
    PackedWeights weights;
    Fusion fusion;
  };
  std::optional<Pointwise> pointwise;
};

// Each makes the layer that starts at `value`, with the nodes that fuse into it, or returns none having changed
// nothing. The layer's input need not be ready, and is then taken to have its channels last.

std::optional<Layer> convolution_layer(Lowering& lowering, ValueId value);
std::optional<Layer> pool_layer(Lowering& lowering, ValueId value);
/// A scale or shift of each channel, as in a batch norm or the gate of a squeeze-and-excitation block.
std::optional<Layer> scaling_layer(Lowering& lowering, ValueId value);

}  // namespace sporeling
