#include "formats/read_model.h"

#include <array>
#include <string_view>

#include "base/error.h"
#include "base/limits.h"
#include "formats/mindir/read_mindir.h"
#include "formats/ms/read_ms.h"
#include "formats/ms/write/restate.h"
#include "formats/onnx/outline.h"
#include "formats/onnx/read_onnx.h"
#include "formats/tflite/read_tflite.h"
#include "ir/ops/training.h"

namespace sporeling {
namespace {

/// A kind of file that people take for a model that we can read.
struct Signature {
  std::string_view bytes;
  std::string_view description;
};

constexpr std::array<Signature, 4> kSignatures{{
    {"version https://git-lfs", "a Git LFS pointer; `git lfs pull` fetches the model that it stands for"},
    {"PK\x03\x04", "a zip archive, as PyTorch and Keras checkpoints are; unpack it, or export the model to ONNX"},
    {"\x1f\x8b", "a gzip archive; unpack it first"},
    {"\x89HDF", "an HDF5 file, as Keras checkpoints are; export the model to ONNX"},
}};

void refuse_known_signature(std::string_view content) {
  for (const auto& [bytes, description] : kSignatures) {
    require(!content.starts_with(bytes), "the file looks like ", description);
  }
}

/// Whether the fifth byte starts the producer's name in an ONNX file. As an offset, the four before would be absurd.
bool is_onnx_text(std::string_view content) { return content[0] == '\x08' && content[2] == '\x12'; }

Graph read_plain(const std::shared_ptr<const FileBytes>& file, const ReadOptions& options) {
  constexpr size_t kLongestSignature = 32;
  const std::string head = file->copy(0, kLongestSignature);
  require(!head.empty(), "the file is empty");
  require(!is_encrypted(head), "the file is encrypted, and needs its key");
  const auto revised = [&](Graph graph) {
    return options.reviser ? ms::revise_as_written(std::move(graph), options.reviser) : std::move(graph);
  };
  if (head.size() >= 8 && head.substr(4, 4) == "TFL3" && !is_onnx_text(head)) {
    return revised(tflite::read_tflite(file, options.signature, options.keeps_weights));
  }
  if (!options.signature.empty()) fail(Fault::kInvalidArgument, "only a TFLite model has signatures");
  if (ms::is_ms(head)) return ms::read_ms(file, options.resolve_custom, options.reviser, options.keeps_weights);
  if (mindir::is_mindir(head)) return revised(mindir::read_mindir(file, options.secret, options.keeps_weights));
  try {
    return revised(onnx::read_onnx(onnx::fetch_outline(*file), file, options.resolve_custom, options.keeps_weights));
  } catch (const Error& error) {
    // ONNX has no signature, and its first bytes are free text that could hold another format's.
    if (error.fault() == Fault::kInvalidModel) refuse_known_signature(head);
    throw;
  }
}

}  // namespace

Graph read_model(std::shared_ptr<const FileBytes> file, const ReadOptions& options) {
  check_limit(Limit::kFileBytes, static_cast<int64_t>(file->size()), "the model has ", file->size(), " bytes");
  if (!options.secret.key.empty()) file = decrypt(*file, options.secret);
  Graph graph = read_plain(file, options);
  if (!has_updates(graph)) return graph;
  // It is saved by changing its weights in a copy, in which they must know their places.
  file = file->clone();
  graph = read_plain(file, options);
  graph.training_file = file;
  return graph;
}

}  // namespace sporeling
