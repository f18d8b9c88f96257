#pragma once

#include <string>
#include <vector>

#include "input_arguments.h"

namespace sporeling::cli {

/// Reads the [NAME=]FILE arguments. With none, it sizes the inputs and makes up their values, the same every time.
void load_or_make_up_inputs(LoadedModel& model, const std::vector<std::string>& files,
                            const std::vector<ShapeArgument>& shapes);

}  // namespace sporeling::cli
