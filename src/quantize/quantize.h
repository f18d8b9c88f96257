#pragma once

#include <string>
#include <vector>

#include "formats/write_model.h"
#include "quantize/comparison.h"
#include "quantize/settings.h"
#include "runtime/session.h"

namespace sporeling::quantize {

struct LayerReport {
  std::string name;
  int bits = 0;  ///< 0 if it was kept in float.
  double weight_error = 0;
};

struct QuantizedModel {
  WrittenModel written;
  std::vector<LayerReport> layers;
  std::vector<std::string> output_names;
  std::vector<OutputDistance> distances;  ///< Of the file as it was written. None without samples.
  size_t measured_samples = 0;
  bool were_held_out = false;
  std::vector<std::pair<std::string, PortNote>> byte_ports;
};

/// `source` is as it was read, and each sample has a tensor for each of its inputs.
QuantizedModel quantize_model(const Graph& source, const WriteOptions& options, const Settings& settings,
                              std::span<const Sample> samples, const SessionOptions& session);

}  // namespace sporeling::quantize
