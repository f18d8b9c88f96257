#pragma once

#include <string>

#include "../convert.h"

namespace sporeling::cli {

/// Has the job do what a configuration file of MindSpore Lite's converter says. Fails for any key that it cannot
/// follow.
void read_converter_config(const std::string& path, ConvertJob& job);

}  // namespace sporeling::cli
