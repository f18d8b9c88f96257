#include "include/api/metrics/accuracy.h"

#include <cmath>

#include "api/failure.h"
#include "api/train/weights.h"
#include "ir/elements.h"

namespace mindspore {

using namespace sporeling::api;

AccuracyMetrics::AccuracyMetrics(int accuracy_metrics, const std::vector<int>& input_indexes,
                                 const std::vector<int>& output_indexes)
    : kind_(accuracy_metrics), input_indexes_(input_indexes), output_indexes_(output_indexes) {}

void AccuracyMetrics::Clear() {
  right_ = 0;
  rows_ = 0;
}

float AccuracyMetrics::Eval() { return static_cast<float>(right_ / static_cast<double>(std::max<int64_t>(rows_, 1))); }

void AccuracyMetrics::Update(std::vector<MSTensor*> inputs, std::vector<MSTensor*> outputs) {
  const auto add_rows = [&](const sporeling::Tensor& given, const sporeling::Tensor& output) {
    const std::vector<double> labels = sporeling::load_all<double>(given);
    const std::vector<double> scores = sporeling::load_all<double>(output);
    const int64_t rows = output.shape().empty() ? 0 : output.shape()[0];
    const bool are_numbers = kind_ == METRICS_CLASSIFICATION && std::ssize(labels) == rows;
    if (scores.empty() || rows == 0 || !(are_numbers || labels.size() == scores.size()) ||
        (kind_ != METRICS_CLASSIFICATION && kind_ != METRICS_MULTILABEL))
      refuse(kLiteParamInvalid, "the labels ", given.type(), " do not suit the scores ", output.type());
    const size_t width = scores.size() / rows;
    for (int64_t row = 0; row < rows; ++row, ++rows_) {
      const auto own = [&](const std::vector<double>& all) { return std::span(all).subspan(row * width, width); };
      const auto best = [&](const std::vector<double>& all) {
        return static_cast<double>(std::ranges::max_element(own(all)) - own(all).begin());
      };
      const auto is_set = [](double value) { return value > 0.5; };
      const bool is_right = kind_ == METRICS_MULTILABEL
                                ? std::ranges::equal(own(labels), own(scores), {}, is_set, is_set)
                                : best(scores) == (are_numbers ? labels[row] : best(labels));
      right_ += is_right ? 1 : 0;
    }
  };
  const Status status = status_of([&] {
    for (size_t i = 0; i < std::max(input_indexes_.size(), output_indexes_.size()); ++i)
      add_rows(elements_of(non_null(inputs.at(input_indexes_.at(i)), "an input")),
               elements_of(non_null(outputs.at(output_indexes_.at(i)), "an output")));
  });
  if (!status) right_ = NAN;
}

}  // namespace mindspore
