#pragma once

#include <string_view>

#include "base/file_bytes.h"

namespace sporeling::onnx {

/// The file's content, all fetched but for its large initializers' raw elements, which only a `Constant` may read.
/// Those then go from the disk to their packed form without a stop in memory. Any bytes are accepted.
std::string_view fetch_outline(const FileBytes& file);

}  // namespace sporeling::onnx
