#pragma once

#include "api/graph/objects.h"

namespace sporeling::api::graph {

/// As `MSFuncGraphLoad` says.
GraphObject& load_graph(Manager& manager, const std::string& path);

}  // namespace sporeling::api::graph
