#include "api/train/targets.h"

#include <cmath>

#include "base/error.h"
#include "ir/elements.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/walk.h"

namespace sporeling::api {

using Loss = TrainOptions::Loss;

Tensor targets_of(const Tensor& labels, const Shape& scores, int axis, Loss loss) {
  const AroundAxis around(scores, axis);
  if (loss == Loss::kCrossEntropy && around.extent < 2)
    fail(Fault::kInvalidArgument, "cross-entropy needs two classes or more, but the output is ", scores);
  const bool has_rows = !labels.shape().empty() && labels.shape()[0] == scores[0];
  if (has_rows && labels.count() == element_count(scores))
    return result_of(Cast{DType::kF32}, {&labels, 1}).reshaped(scores);
  if (loss == Loss::kSquaredError || labels.count() != around.lines())
    fail(Fault::kInvalidInput, "the labels are ", labels.type(), ", which does not suit the output ", scores);
  Tensor targets = Tensor::zeros({DType::kF32, scores});
  for (int64_t line = 0; line < around.lines(); ++line) {
    const auto label = load<double>(labels, line);
    if (!(label >= 0 && label < static_cast<double>(around.extent) && label == std::floor(label)))
      fail(Fault::kInvalidInput, "a label is ", label, ", but the classes are numbered from 0 to ", around.extent - 1);
    store(targets, around.start_of(line) + static_cast<int64_t>(label) * around.inner, 1.0);
  }
  return targets;
}

Trainer::Score count_right(const Tensor& logits, const Tensor& targets, int axis, Loss loss) {
  Trainer::Score score;
  if (loss == Loss::kBinaryCrossEntropy) {
    for (; score.count < logits.count(); ++score.count)
      score.right += (load<double>(logits, score.count) > 0) == (load<double>(targets, score.count) > 0.5) ? 1 : 0;
  }
  const AroundAxis around(logits.shape(), axis);
  const auto best = [&](const Tensor& tensor) {
    int64_t found = around.start_of(score.count);
    for (int64_t i = 1, at = found + around.inner; i < around.extent; ++i, at += around.inner)
      found = load<double>(tensor, at) > load<double>(tensor, found) ? at : found;
    return found;
  };
  for (; loss == Loss::kCrossEntropy && score.count < around.lines(); ++score.count)
    score.right += best(logits) == best(targets) ? 1 : 0;
  return score;
}

}  // namespace sporeling::api
