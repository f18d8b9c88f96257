#pragma once

#include "api/graph/objects.h"

namespace sporeling::api::graph {

Abstract abstract_of(const Tensor& elements);

/// From what is known of its inputs and its graphs' outputs. Fails if they do not suit it.
Abstract infer(const NodeObject& node);
/// Gives it what can be inferred, unless its abstract is declared. Never fails for what compiling would refuse.
void infer_quietly(NodeObject& node);

}  // namespace sporeling::api::graph
