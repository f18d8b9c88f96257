#pragma once

#include "api/graph/objects.h"

namespace sporeling::api::graph {

NodeObject constant_node(Literal literal);
NodeObject operator_node(GraphObject& graph, std::string type, std::vector<NodeObject*> inputs);

/// Infers its abstract, and adds it unless the manager is to refuse it for that.
NodeObject& add_inferred(Manager& manager, NodeObject node);
NodeObject& add_item(Manager& manager, GraphObject& graph, NodeObject& tuple, size_t index);

}  // namespace sporeling::api::graph
