#pragma once

#include <climits>

#include "include/api/callback/epoch_means.h"
#include "include/api/metrics/accuracy.h"
#include "include/api/model.h"

namespace mindspore {

/// `AccuracyMetrics` of each batch, as the step that trained on it saw it.
class TrainAccuracy : public EpochMeans {
 public:
  explicit TrainAccuracy(int print_every_n = INT_MAX, int accuracy_metrics = METRICS_CLASSIFICATION,
                         const std::vector<int>& input_indexes = {1}, const std::vector<int>& output_indexes = {0})
      : EpochMeans("Training accuracy", print_every_n), metric_(accuracy_metrics, input_indexes, output_indexes) {}

  const std::vector<GraphPoint>& GetAccuracyPoints() const { return points(); }

 private:
  float Measure(Model& model) override {
    metric_.Clear();
    metric_.UpdateWith(model.GetInputs(), model.GetPredictions());
    return metric_.Eval();
  }

  AccuracyMetrics metric_;
};

}  // namespace mindspore
