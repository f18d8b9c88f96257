#pragma once

#include <array>

#include "gpu/device_lowering.h"
#include "ir/ops/window.h"

namespace sporeling::gpu {

/// A window over a tensor [batch, channels, spatial...], of which a signal is an image with one line.
struct Sliding {
  Sliding(const Window& window, const Shape& from, const Shape& to);

  /// Whether the node gives floats, and slides over one or two axes, no further than kernels can count.
  static bool suits(const Window& window, const Node& node);

  bool is_padded() const;
  /// Gives a kernel the extents and the window.
  void describe(Call& call) const;
  /// The same, and the image `a` with its steps.
  void describe(Call& call, const View& image) const;
  /// "3x3/2".
  std::string name() const;

  std::array<WindowAxis, 2> axes;  ///< Down and across, as are these:
  std::array<int64_t, 2> input = {1, 1};
  std::array<int64_t, 2> output = {1, 1};
};

/// Pixels by channels.
Axes pixel_axes(int rank);

/// The value's view, or that of a copy, with neighbouring channels side by side.
View with_channels_last(DeviceLowering& lowering, ValueId value);

/// A convolution with a filter for each channel, whose weights are constant.
void lower_depthwise(DeviceLowering& lowering, ValueId value, const Sliding& sliding);
/// Returns false, having changed nothing, unless it suits the convolution and is the cheaper way.
bool lower_winograd(DeviceLowering& lowering, ValueId value, const Sliding& sliding);

}  // namespace sporeling::gpu
