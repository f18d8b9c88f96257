#include "quantize/runner.h"

#include <algorithm>

#include "ir/lineage.h"
#include "runtime/program.h"

namespace sporeling::quantize {

Runner::Runner(const Graph& graph, const SessionOptions& options)
    : session_(std::make_shared<const Program>(with_weights(graph)), options) {}

std::vector<Tensor> Runner::run(const Sample& sample) {
  std::vector<Shape> shapes(sample.size());
  std::ranges::transform(sample, shapes.begin(), &Tensor::shape);
  session_.resize(shapes);
  return session_.compute(sample);
}

}  // namespace sporeling::quantize
