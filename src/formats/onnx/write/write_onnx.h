#pragma once

#include <string>

#include "ir/graph.h"

namespace sporeling::onnx {

/// `graph` comes from `prepare_to_write`.
std::string write_onnx(const Graph& graph, bool halves_weights);

}  // namespace sporeling::onnx
