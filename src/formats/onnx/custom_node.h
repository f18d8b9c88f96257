#pragma once

#include "formats/custom.h"
#include "formats/onnx/model_file.h"
#include "formats/storage.h"

namespace sporeling::onnx {

/// An attribute's bytes are a string's own, a tensor's elements, or else decimal text with commas between the entries
/// of a list.
CustomNode describe_custom(const FileNode& node, const DeclaredTypes& types, Storage& storage);

}  // namespace sporeling::onnx
