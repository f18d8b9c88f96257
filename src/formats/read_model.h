#pragma once

#include <memory>
#include <string_view>

#include "base/file_bytes.h"
#include "ir/graph.h"

namespace sporeling {

/// Reads a model of any format that we know, which its content tells. The graph's constants may be on loan from `file`.
/// Fails with `kUnsupported`, naming every node at fault, or with `kInvalidModel`.
/// `signature` chooses one of a TFLite model's.
Graph read_model(const std::shared_ptr<const FileBytes>& file, std::string_view signature = {});

}  // namespace sporeling
