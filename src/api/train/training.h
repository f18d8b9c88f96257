#pragma once

#include "api/settings.h"
#include "include/api/cfg.h"
#include "train/learner.h"

namespace sporeling::api {

/// What a model has if its file is a training graph. In eval mode it runs as any other does, with the weights as they
/// are.
struct Training {
  Training(Graph graph, const mindspore::TrainCfg& config, const Settings& settings);

  /// With the present weights, and the predictions as outputs.
  Graph inference_graph() const;

  /// Plans for train mode, and gives `outputs` their types.
  void prepare(std::span<const TensorType> inputs);
  /// Fills `outputs`, and `predictions`, which are the outputs in eval mode.
  void step(Tensors inputs, const std::vector<mindspore::MSTensor>& predictions, const Interrupts& interrupts,
            const Observer* observer);

  void set_virtual_batch(int multiplier, float rate, float momentum);

  train::Learner learner;
  std::vector<mindspore::MSTensor> outputs;
  std::vector<bool> is_label;  ///< For each input: whether only the loss reads it.
  std::optional<float> rate_before_virtual_batch;
  bool is_on = false;
  bool has_changed = false;  ///< Since eval mode last packed the weights.
};

}  // namespace sporeling::api
