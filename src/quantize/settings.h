#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/tensor.h"

namespace sporeling::quantize {

enum class Mode { kWeight, kDynamic, kFull };
enum class Calibration { kMinMax, kKl, kOutliers };

/// As `QuantizeOptions` in sporeling/quantize.h, which explains them.
struct Settings {
  Mode mode = Mode::kWeight;
  int bits = 8;
  bool is_signed = true;
  double weight_error = 0;
  bool by_channel = true;
  bool by_row = false;
  bool corrects_bias = true;
  Calibration calibration = Calibration::kMinMax;
  std::optional<double> max_error;
  std::vector<std::string> skipped;
  int64_t least_weights = 0;
  int64_t least_channels = 0;
  std::optional<DType> input_type;
  std::optional<DType> output_type;
};

/// A tensor for each of a graph's inputs.
using Sample = std::vector<Tensor>;

}  // namespace sporeling::quantize
