#pragma once

#include <span>
#include <vector>

#include "ir/graph.h"
#include "quantize/layers.h"

namespace sporeling::quantize {

/// Which values a fully quantized graph keeps as bytes. Every layer rounds what it reads. A convolution's result is
/// rounded at once if it reaches another layer through steps that work on bytes, and so is each of those. Anything
/// else, such as a model's last result or a layer norm's input, stays in float.
struct Placement {
  /// `layers` are those that are quantized.
  Placement(const Graph& graph, std::span<const Layer* const> layers);

  std::vector<bool> is_stored;
  /// Values that only move each other's elements have one scale, and one of them stands for all.
  std::vector<ValueId> leader;
};

}  // namespace sporeling::quantize
