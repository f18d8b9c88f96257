#include "api/graph/run.h"

#include <algorithm>

#include "api/failure.h"
#include "api/graph/process.h"
#include "api/graph/translate.h"
#include "base/cpus.h"
#include "runtime/program.h"

namespace sporeling::api::graph {
namespace {

Tensor fitted(const Tensor& given, const NodeObject& placeholder) {
  const TensorType& type = placeholder.abstract.type;
  if (type.form != Form::kTensor) return given;
  const bool is_single = given.count() == 1 && is_static(type.shape) && element_count(type.shape) == 1;
  const auto suits = [](int64_t declared, int64_t extent) { return declared == kDynamic || declared == extent; };
  if (given.dtype() != type.dtype || !(is_single || std::ranges::equal(type.shape, given.shape(), suits)))
    refuse(mindspore::kLiteInputTensorError, "the placeholder '", placeholder.name, "' is ", type, ", but got ",
           given.type());
  return is_single ? given.reshaped(type.shape) : given;
}

}  // namespace

Compiled& compile(GraphObject& graph, uint64_t version) {
  require_cpu_target();
  if (graph.compiled && graph.compiled->version == version) return *graph.compiled;
  graph.compiled.reset();
  Translated translated = translate(graph);
  save_listing(translated.graph);
  static const int threads = default_thread_count();
  return graph.compiled.emplace(
      Compiled{version, std::move(translated.inputs),
               Session(std::make_shared<const Program>(std::move(translated.graph)), {threads})});
}

std::vector<Tensor> run(Compiled& compiled, std::vector<Tensor> inputs) {
  std::vector<Shape> shapes;
  for (const NodeObject* node : compiled.inputs) {
    const size_t index = shapes.size();
    if (node->elements) {
      inputs.push_back(node->elements->view());
    } else {
      inputs[index] = fitted(inputs[index], *node);
    }
    shapes.push_back(inputs[index].shape());
  }
  Session& session = compiled.session;
  if (!session.is_sized() || !std::ranges::equal(shapes, session.input_types(), {}, {}, &TensorType::shape))
    session.resize(shapes);
  std::vector<Tensor> outputs = session.compute(inputs);
  // The caller may write to them, and one might be a constant of the graph.
  for (Tensor& output : outputs) output = output.is_shared() ? output.clone() : output;
  return outputs;
}

}  // namespace sporeling::api::graph
