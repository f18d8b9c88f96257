#pragma once

#include <functional>
#include <span>
#include <string>

#include "ir/graph.h"

namespace sporeling::gpu {

/// Whether `spell` takes the node.
bool is_spelled(const Graph& graph, const Node& node);

/// The type of a variable that holds a value of `dtype`. A bool is 0 or 1 there.
const char* variable_type(DType dtype);

/// An elementwise node in OpenCL C, of variables with these names. `constant` gives a name for a number.
std::string spell(const Graph& graph, const Node& node, std::span<const std::string> operands,
                  const std::function<std::string(float)>& constant);

}  // namespace sporeling::gpu
