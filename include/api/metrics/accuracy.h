#pragma once

#include <cstdint>
#include <vector>

#include "include/api/metrics/metrics.h"

namespace mindspore {

constexpr int METRICS_CLASSIFICATION = 0;
constexpr int METRICS_MULTILABEL = 1;

/// The share of rows that are right, where each of `input_indexes` has the labels for that output's float32 scores.
///
/// For classification, the labels are class numbers or a row of scores, and the largest score must be the label's. For
/// multi-label, they are zeros and ones, and every score of the row must be on its label's side of one half.
class MS_API AccuracyMetrics : public Metrics {
 public:
  explicit AccuracyMetrics(int accuracy_metrics = METRICS_CLASSIFICATION, const std::vector<int>& input_indexes = {1},
                           const std::vector<int>& output_indexes = {0});

  void Clear() override;
  /// 0 before any row, and NaN once it has been shown tensors that do not suit it.
  float Eval() override;
  void Update(std::vector<MSTensor*> inputs, std::vector<MSTensor*> outputs) override;

 private:
  int kind_;
  std::vector<int> input_indexes_;
  std::vector<int> output_indexes_;
  double right_ = 0;
  int64_t rows_ = 0;
};

}  // namespace mindspore
