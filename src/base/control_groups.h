#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

// What the process's control groups (v1 or v2) and their parents allow. `root` is where `proc` and `sys` are found.

namespace sporeling {

/// How many CPUs' worth of time, rounded up.
std::optional<int> cpu_quota(const std::filesystem::path& root = "/");

/// In bytes.
std::optional<int64_t> memory_quota(const std::filesystem::path& root = "/");

}  // namespace sporeling
