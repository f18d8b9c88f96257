#include "formats/ms/write/write_ms.h"

#include "formats/ms/write/emitter.h"
#include "formats/ms/write/encode.h"

namespace sporeling::ms {

std::string write_ms(const Graph& graph, bool halves_weights) {
  Sketch sketch{".ms"};
  MsEmitter(graph, sketch).emit_model();
  return encode(sketch, halves_weights);
}

}  // namespace sporeling::ms
