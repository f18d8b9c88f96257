#pragma once

#include <vector>

#include "formats/onnx/operator_table.h"

namespace sporeling::onnx {

/// Composes a node now, or defers it if it needs what only the inputs can tell. Gives a value for each output that the
/// node names. The arguments are those of a `Call`.
std::vector<ValueId> invoke(const Operator& entry, Builder& builder, const Call::Setting& setting, const FileNode& node,
                            std::vector<ValueId> inputs);

}  // namespace sporeling::onnx
