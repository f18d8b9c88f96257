#include "formats/read_model.h"

#include <array>
#include <string_view>

#include "base/error.h"
#include "formats/onnx/read_onnx.h"
#include "formats/tflite/read_tflite.h"

namespace sporeling {
namespace {

/// A kind of file that people take for a model that we can read.
struct Signature {
  size_t offset;
  std::string_view bytes;
  std::string_view description;
};

constexpr std::array<Signature, 6> kSignatures{{
    {0, "version https://git-lfs", "a Git LFS pointer; `git lfs pull` fetches the model that it stands for"},
    {4, "MSL", "a MindSpore Lite .ms model, and only ONNX and TFLite models can be read"},
    {9, "MindSpore", "a MindIR model, and only ONNX and TFLite models can be read"},
    {0, "PK\x03\x04", "a zip archive, as PyTorch and Keras checkpoints are; unpack it, or export the model to ONNX"},
    {0, "\x1f\x8b", "a gzip archive; unpack it first"},
    {0, "\x89HDF", "an HDF5 file, as Keras checkpoints are; export the model to ONNX"},
}};

void refuse_known_signature(std::string_view content) {
  for (const auto& [offset, bytes, description] : kSignatures) {
    require(content.size() < offset || !content.substr(offset).starts_with(bytes), "the file looks like ", description);
  }
}

/// Whether the fifth byte starts the producer's name in an ONNX file. As an offset, the four before would be absurd.
bool is_onnx_text(std::string_view content) { return content[0] == '\x08' && content[2] == '\x12'; }

}  // namespace

Graph read_model(const std::shared_ptr<const FileBytes>& file, std::string_view signature) {
  const std::string_view content(reinterpret_cast<const char*>(file->bytes().data()), file->bytes().size());
  require(!content.empty(), "the file is empty");
  if (content.size() >= 8 && content.substr(4, 4) == "TFL3" && !is_onnx_text(content))
    return tflite::read_tflite(file, signature);
  if (!signature.empty()) fail(Fault::kInvalidArgument, "only a TFLite model has signatures");
  try {
    return onnx::read_onnx(content, file);
  } catch (const Error& error) {
    // ONNX has no signature, and its first bytes are free text that could hold another format's.
    if (error.fault() == Fault::kInvalidModel) refuse_known_signature(content);
    throw;
  }
}

}  // namespace sporeling
