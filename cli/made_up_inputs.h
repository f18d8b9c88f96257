#pragma once

#include <string>
#include <vector>

#include "input_arguments.h"

namespace sporeling::cli {

/// Floats are random, between 0 and 1. The rest stay 0, the one value that is always valid as an index.
void make_up_inputs(mindspore::Model& model);

/// Reads the [NAME=]FILE arguments. With none, it sizes the inputs and makes up their values, the same every time.
void load_or_make_up_inputs(LoadedModel& model, const std::vector<std::string>& files,
                            const std::vector<ShapeArgument>& shapes);

}  // namespace sporeling::cli
