#pragma once

#include <span>

#include "quantize/calibration.h"
#include "quantize/weights.h"

namespace sporeling::quantize {

/// A layer's new weights, in the order of axes that its node takes, and its bias.
struct Replacement {
  const Layer* layer = nullptr;
  QuantizedWeights weights;
  std::vector<float> bias;  ///< Empty if it has none.
};

struct Rebuilding {
  const Graph& graph;
  const Statistics& statistics;
  const Settings& settings;
  bool is_for_ms =
      false;  ///< Its bytes have a sign and round halves away from zero, where ONNX's have none and do not.

  /// The graph with these layers quantized. Inputs and outputs that are to be bytes are so if `changes_ports`, and are
  /// otherwise floats that are rounded alike.
  Graph with(std::span<const Replacement* const> replacements, bool changes_ports = false) const;
};

}  // namespace sporeling::quantize
