#pragma once

#include "formats/ms/model.h"
#include "formats/node_log.h"

namespace sporeling::ms {

/// Follows the model's calls from its first function. Functions are expanded where they are called, choices between
/// them become branches, and their cycles loops.
Graph interpret(const Model& model, NodeLog& log);

}  // namespace sporeling::ms
