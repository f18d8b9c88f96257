#pragma once

#include <span>
#include <vector>

#include "formats/onnx/model_file.h"

namespace sporeling::onnx {

/// The nodes, each after those that give its inputs, and otherwise in the file's order. ONNX asks for that order, but
/// tools that edit graphs do not always keep it. Fails on a cycle.
std::vector<const FileNode*> order_nodes(std::span<const FileNode> nodes);

}  // namespace sporeling::onnx
