#pragma once

#include <cstdint>
#include <vector>

namespace sporeling {

/// How a window slides along one axis. Output `o` reads inputs `o * stride - pad_begin + tap * dilation`.
struct WindowAxis {
  int64_t size = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t pad_begin = 0;
  int64_t pad_end = 0;

  /// The inputs from a window's first tap to its last.
  int64_t span() const { return (size - 1) * dilation + 1; }
};

/// A window over the spatial axes of a tensor [batch, channels, spatial...].
struct Window {
  enum class Padding {
    kExplicit,
    kSameUpper,  ///< Enough for ceil(input / stride) outputs, with an odd one at the end.
    kSameLower,  ///< The same, with an odd one at the beginning.
  };
  std::vector<WindowAxis> axes;
  Padding padding = Padding::kExplicit;
  bool round_up = false;  ///< Keep a last window that runs past the padding, unless it starts past the input.

  /// Fails unless sizes, strides and dilations are positive, pads are not negative, and all are below 2^31.
  void check() const;
  double taps() const;
  /// Spatial axis `axis` with its padding made explicit for a static input extent.
  WindowAxis resolve(int axis, int64_t input) const;
  /// Dynamic if `input` is. Fails if the padded input is smaller than the window.
  int64_t output_extent(int axis, int64_t input) const;
};

}  // namespace sporeling
