#pragma once

#include <string>

#include "base/file_bytes.h"

namespace sporeling {

inline bool is_utf16(std::string_view bytes) { return bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF"); }

/// As UTF-8 with no byte order mark, and with "\n" between its lines. A file that has UTF-16's mark is UTF-16. Fails
/// with `kFile` if it is no text.
std::string read_text(const FileBytes& file);

}  // namespace sporeling
