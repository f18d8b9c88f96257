#pragma once

#include <map>
#include <span>
#include <vector>

#include "quantize/layers.h"
#include "quantize/ranges.h"
#include "runtime/session.h"

namespace sporeling::quantize {

/// What the float model computes on the samples.
struct Statistics {
  std::map<ValueId, Interval> intervals;  ///< Of every value that may come to be rounded.
  /// For each layer's value, the mean of each channel of its input. None where too few were seen to tell.
  std::map<ValueId, std::vector<double>> means;
};

Statistics calibrate(const Graph& graph, std::span<const Layer> layers, std::span<const Sample> samples,
                     const Settings& settings, const SessionOptions& options);

}  // namespace sporeling::quantize
