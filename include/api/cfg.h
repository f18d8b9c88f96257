#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "include/api/types.h"

namespace mindspore {

/// Gradients are float32, but for where a graph that was exported with mixed precision casts them to float16.
class MixPrecisionCfg {
 public:
  /// An update whose gradients are not finite is left out, and halves the scale, down to 1. Otherwise it is an error.
  bool dynamic_loss_scale_ = false;
  float loss_scale_ = 128;           ///< Multiplies the gradients while they are float16. Must be positive.
  bool keep_batchnorm_fp32_ = true;  ///< False only allows float16, and batch norm stays float32.
  /// So many finite updates in a row double a dynamic scale, up to 65536.
  uint32_t num_of_not_nan_iter_th_ = 1000;
  bool is_raw_mix_precision_ = false;  ///< The graph's own casts alone round, at any optimisation level.
};

class TrainCfg {
 public:
  /// A node belongs to the loss if its name contains one of these. What those nodes read are the outputs in eval mode.
  std::vector<std::string> GetLossName() const { return loss_name_; }
  void SetLossName(const std::vector<std::string>& loss_name) { loss_name_ = loss_name; }

  /// Any other level lets the products of frozen layers, and of eval mode, round to bfloat16 as `SetEnableFP16` does.
  OptimizationLevel optimization_level_ = kO0;
  MixPrecisionCfg mix_precision_cfg_;
  bool accumulate_gradients_ = false;  ///< Steps only add up their gradients, for `GetGradients` and `ApplyGradients`.
  std::vector<std::string> loss_name_ = {"loss_fct", "_loss_fn", "SigmoidCrossEntropy"};
};

}  // namespace mindspore
