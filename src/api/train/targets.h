#pragma once

#include "include/sporeling/train.h"
#include "ir/op.h"

namespace sporeling::api {

/// Float32 targets of the scores' shape, from labels as `Trainer::Step` takes them. `axis` has the classes.
Tensor targets_of(const Tensor& labels, const Shape& scores, int axis, TrainOptions::Loss loss);

/// Sets all but the loss.
Trainer::Score count_right(const Tensor& logits, const Tensor& targets, int axis, TrainOptions::Loss loss);

}  // namespace sporeling::api
