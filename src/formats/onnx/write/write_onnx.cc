#include "formats/onnx/write/write_onnx.h"

#include "formats/onnx/write/emitter.h"
#include "formats/onnx/write/encode.h"

namespace sporeling::onnx {

std::string write_onnx(const Graph& graph, bool halves_weights) {
  Sketch sketch{"ONNX"};
  OnnxEmitter(graph, sketch).emit_model();
  return encode(sketch, halves_weights);
}

}  // namespace sporeling::onnx
