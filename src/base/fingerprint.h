#pragma once

#include <cstdint>
#include <string_view>

namespace sporeling {

/// FarmHash's Fingerprint64, by which some text models name their features. Its library is no header, and the core
/// links none.
uint64_t fingerprint(std::string_view bytes);

}  // namespace sporeling
