#pragma once

#include <memory>
#include <string>
#include <vector>

#include "ir/graph.h"
#include "quantize/settings.h"

namespace sporeling::quantize {

/// A convolution, a matrix product or a look-up in a table, whose weights are float constants.
struct Layer {
  enum class Kind { kConvolution, kProduct, kTable };

  Kind kind = Kind::kConvolution;
  ValueId value = kNoValue;
  ValueId last = kNoValue;  ///< After the scale and the bias that belong to it.
  std::string name;
  std::shared_ptr<Constant> source;  ///< Its weights as the graph has them.
  /// With a row for each output channel, and the scale taken in.
  std::shared_ptr<Constant> rows;
  /// If set, it has been taken off every row, and is added back in float. The rows of an embedding share much, and a
  /// transformer's largest activations meet just that part.
  std::shared_ptr<Constant> mean_row;
  std::shared_ptr<Constant> column_scales;  ///< If set, what was left of each row has been divided by it.
  const Constant* bias = nullptr;
  bool is_transposed = false;  ///< The node takes `rows` as its columns.
};

/// Those that the settings let be quantized, in the graph's order. Fails if a node that they skip does not exist.
std::vector<Layer> find_layers(const Graph& graph, const Settings& settings);

}  // namespace sporeling::quantize
