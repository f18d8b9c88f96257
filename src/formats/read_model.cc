#include "formats/read_model.h"

#include <array>
#include <string_view>

#include "base/error.h"
#include "formats/onnx/read_onnx.h"

namespace sporeling {
namespace {

/// A kind of file that people take for a model that we can read.
struct Signature {
  size_t offset;
  std::string_view bytes;
  std::string_view description;
};

constexpr std::array<Signature, 7> kSignatures{{
    {0, "version https://git-lfs", "a Git LFS pointer; `git lfs pull` fetches the model that it stands for"},
    {4, "TFL3", "a TFLite model, and only ONNX models can be read"},
    {4, "MSL", "a MindSpore Lite .ms model, and only ONNX models can be read"},
    {9, "MindSpore", "a MindIR model, and only ONNX models can be read"},
    {0, "PK\x03\x04", "a zip archive, as PyTorch and Keras checkpoints are; unpack it, or export the model to ONNX"},
    {0, "\x1f\x8b", "a gzip archive; unpack it first"},
    {0, "\x89HDF", "an HDF5 file, as Keras checkpoints are; export the model to ONNX"},
}};

void refuse_known_signature(std::string_view content) {
  for (const auto& [offset, bytes, description] : kSignatures) {
    require(content.size() < offset || !content.substr(offset).starts_with(bytes), "the file looks like ", description);
  }
}

}  // namespace

Graph read_model(const std::shared_ptr<const FileBytes>& file) {
  const std::string_view content(reinterpret_cast<const char*>(file->bytes().data()), file->bytes().size());
  require(!content.empty(), "the file is empty");
  try {
    return onnx::read_onnx(content, file);
  } catch (const Error& error) {
    // ONNX has no signature, and its first bytes are free text that could hold another format's.
    if (error.fault() == Fault::kInvalidModel) refuse_known_signature(content);
    throw;
  }
}

}  // namespace sporeling
