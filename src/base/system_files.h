#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

// The small texts under /proc and /sys.

namespace sporeling {

/// Empty if the file cannot be read.
std::string read_system_file(const std::filesystem::path& path);

/// Zero if `text` does not start with a number.
int64_t leading_number(std::string_view text, int base = 10);

}  // namespace sporeling
