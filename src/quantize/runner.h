#pragma once

#include <memory>

#include "ir/graph.h"
#include "quantize/settings.h"
#include "runtime/session.h"

namespace sporeling::quantize {

/// Runs a graph on samples of any sizes, and leaves its constants alone.
class Runner {
 public:
  Runner(const Graph& graph, const SessionOptions& options);

  std::vector<Tensor> run(const Sample& sample);

 private:
  Session session_;
};

}  // namespace sporeling::quantize
