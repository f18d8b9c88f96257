#pragma once

#include <map>
#include <string>

#include "include/api/status.h"

namespace sporeling {

/// Reads UTF-8, or UTF-16 with its byte order mark, as UTF-8 with no mark and with "\n" between its lines.
MS_API mindspore::Status ReadText(const std::string& path, std::string* text);

/// By section, and then by key.
using Config = std::map<std::string, std::map<std::string, std::string>>;

/// Reads an INI file of at most 1 MiB, as `Model::LoadConfig` does.
MS_API mindspore::Status ReadConfig(const std::string& path, Config* config);

}  // namespace sporeling
