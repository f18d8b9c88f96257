#pragma once

#include <memory>
#include <string_view>

#include "base/file_bytes.h"
#include "formats/custom.h"
#include "ir/graph.h"

namespace sporeling::onnx {

/// Reads the ModelProto `model`, which lies in `file`. Fails as `read_model` does.
Graph read_onnx(std::string_view model, const std::shared_ptr<const FileBytes>& file,
                const CustomResolver& resolve_custom, bool keeps_weights = false);

}  // namespace sporeling::onnx
