#pragma once

#include "formats/ms/outline.h"

namespace sporeling::ms {

/// Has `reviser` see a graph as the nodes that it would be written as. Whatever cannot be written stays as it is, in a
/// node of its own. `source` is as it was read, and is the result if nothing is changed.
Graph revise_as_written(Graph source, const Reviser& reviser);

}  // namespace sporeling::ms
