#pragma once

#include <string>
#include <string_view>

namespace sporeling {

/// Writes under a temporary name and renames, so that `path` is either whole or as it was. Fails with `kFile`.
void replace_file(const std::string& path, std::string_view bytes);

}  // namespace sporeling
