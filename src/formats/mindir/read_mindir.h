#pragma once

#include <memory>
#include <string_view>

#include "base/file_bytes.h"
#include "formats/encryption.h"
#include "ir/graph.h"

namespace sporeling::mindir {

/// It starts with its version as text, where an ONNX model has a number.
bool is_mindir(std::string_view content);

/// As `read_model`. `secret` opens the external data of a model that was encrypted.
Graph read_mindir(const std::shared_ptr<const FileBytes>& file, const Secret& secret, bool keeps_weights = false);

}  // namespace sporeling::mindir
