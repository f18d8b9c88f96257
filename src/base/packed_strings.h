#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

// Strings as MindSpore Lite and TFLite keep them in a tensor: their count, the offset of each and of the end, all as
// int32, and then their bytes.

namespace sporeling {

/// Fails with `kInvalidArgument` past 2 GB.
std::string pack_strings(std::span<const std::string> strings);

/// None if they are malformed.
std::optional<std::vector<std::string>> unpack_strings(std::span<const std::byte> packed);

}  // namespace sporeling
