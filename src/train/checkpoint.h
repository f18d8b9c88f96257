#pragma once

#include "train/learner.h"

// A checkpoint is an ONNX file with no inputs, whose outputs are the variables and the progress by name.

namespace sporeling::train {

/// `position` is the caller's own: where it is in its data.
void save_checkpoint(const std::string& path, const Learner& learner, std::span<const int64_t> position);

/// Returns the position. It must be of a learner with the same variables. A failure changes nothing.
std::vector<int64_t> load_checkpoint(const std::string& path, Learner& learner);

}  // namespace sporeling::train
