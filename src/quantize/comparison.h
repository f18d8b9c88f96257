#pragma once

#include <span>
#include <vector>

#include "base/tensor.h"

namespace sporeling::quantize {

struct OutputDistance {
  double whole = 0;  ///< The L2 norm of the difference, over that of the float model's output.
  /// The largest such among its channels, where it has some with enough elements, and otherwise `whole`. Boxes and
  /// scores may share a tensor, and the scores' error would be lost beside the boxes' size.
  double worst_channel = 0;
};

/// Each has the outputs of every sample.
std::vector<OutputDistance> compare(std::span<const std::vector<Tensor>> actual,
                                    std::span<const std::vector<Tensor>> expected);

/// The largest of all.
double largest(std::span<const OutputDistance> distances);

}  // namespace sporeling::quantize
