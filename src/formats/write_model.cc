#include "formats/write_model.h"

#include "formats/ms/write/write_ms.h"
#include "formats/onnx/write/write_onnx.h"
#include "formats/writing/prepare.h"

namespace sporeling {

WrittenModel write_model(const Graph& source, const WriteOptions& options) {
  WrittenModel written;
  const Graph graph = prepare_to_write(source, options, written.notes);
  const auto write = options.format == WriteOptions::Format::kMs ? ms::write_ms : onnx::write_onnx;
  written.bytes = write(graph, options.halves_weights);
  if (!options.secret.key.empty()) written.bytes = encrypt(written.bytes, options.secret);
  return written;
}

}  // namespace sporeling
