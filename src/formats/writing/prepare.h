#pragma once

#include "formats/write_model.h"

namespace sporeling {

/// The optimised graph, with the inputs and outputs that the options ask for, a note for each, and no variables.
Graph prepare_to_write(const Graph& source, const WriteOptions& options, std::vector<std::string>& remarks);

}  // namespace sporeling
