#pragma once

#include "../loaded_model.h"

namespace sporeling::cli {

struct ParallelLoad {
  int workers = 0;
  int callers = 0;
  int calls_each = 0;
};

/// The seconds that a `ModelParallelRunner` takes to serve them all on these inputs, once each caller has made one
/// call.
double time_parallel_calls(const std::string& path, const EngineOptions& engine, const ParallelLoad& load,
                           const std::vector<mindspore::MSTensor>& inputs);

}  // namespace sporeling::cli
