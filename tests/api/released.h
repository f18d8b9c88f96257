#pragma once

#include "api/helpers.h"
#include "include/sporeling/train.h"

namespace sporeling::test {

/// The path of a file that the first release wrote. tests/released/README.md says what each one is.
inline std::string released(const std::string& name) { return SPORELING_RELEASED "/0.1.0/" + name; }

/// How line.checkpoint was trained.
inline const TrainOptions kLineOptions = {.loss = TrainOptions::Loss::kSquaredError,
                                          .optimizer = TrainOptions::Optimizer::kAdam,
                                          .learning_rate = 0.1F,
                                          .accumulation = 2,
                                          .threads = 1};

}  // namespace sporeling::test
