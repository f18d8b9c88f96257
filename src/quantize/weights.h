#pragma once

#include <memory>
#include <vector>

#include "ir/constant.h"

namespace sporeling::quantize {

struct WeightFormat {
  int bits = 8;
  bool is_signed = true;  ///< With a sign the steps lie evenly round zero. Without, each scale has a zero point.
  bool by_row = true;     ///< Otherwise one scale serves all.
  int64_t block = 0;      ///< If it divides the rows of a matrix, each such part of one has its own scale.
  std::vector<float> least_scales;  ///< One for each row, or none.
};

struct QuantizedWeights {
  std::shared_ptr<Constant> constant;
  double error = 0;  ///< Relative, in the L2 norm.
};

/// The rows are the first axis of `weights`, which are finite floats.
QuantizedWeights quantize_weights(const Tensor& weights, const WeightFormat& format);

}  // namespace sporeling::quantize
