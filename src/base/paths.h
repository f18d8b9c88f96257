#pragma once

#include <filesystem>
#include <string_view>

namespace sporeling {

/// On Windows, a path that is made straight from a string takes each byte for a character. `string()` is UTF-8 there
/// too.
inline std::filesystem::path path_of(std::string_view utf8) {
  return std::u8string_view(reinterpret_cast<const char8_t*>(utf8.data()), utf8.size());
}

}  // namespace sporeling
