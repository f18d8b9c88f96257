#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "include/api/types.h"

namespace mindspore {

/// Upstream scales the loss to keep float16 gradients in range. Ours are float32 at every level, where a scale would
/// change no result, so of all this only the handling of overflow has an effect.
class MixPrecisionCfg {
 public:
  bool dynamic_loss_scale_ = false;  ///< An update whose gradients are not finite is left out.
  float loss_scale_ = 128;           ///< Must be positive.
  bool keep_batchnorm_fp32_ = true;
  uint32_t num_of_not_nan_iter_th_ = 1000;
  bool is_raw_mix_precision_ = false;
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
