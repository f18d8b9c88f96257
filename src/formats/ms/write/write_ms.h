#pragma once

#include <string>

#include "ir/graph.h"

namespace sporeling::ms {

/// `graph` comes from `prepare_to_write`.
std::string write_ms(const Graph& graph, bool halves_weights);

}  // namespace sporeling::ms
