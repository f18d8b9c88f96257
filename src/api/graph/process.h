#pragma once

#include "ir/graph.h"

// What the process's settings do.

namespace sporeling::api::graph {

void require_cpu_target();
/// If that has been asked for.
void save_listing(const Graph& graph);

}  // namespace sporeling::api::graph
