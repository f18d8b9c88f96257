#pragma once

#include <memory>
#include <string_view>

#include "base/file_bytes.h"
#include "ir/graph.h"

namespace sporeling::tflite {

/// As `read_model`, for a file that has TFLite's identifier.
Graph read_tflite(std::shared_ptr<const FileBytes> file, std::string_view signature, bool keeps_weights = false);

}  // namespace sporeling::tflite
