#pragma once

#include <string>

#include "base/file_bytes.h"

namespace sporeling {

/// As UTF-8 with no byte order mark, and with "\n" between its lines. A file that has UTF-16's mark is UTF-16. Fails
/// with `kFile` if it is no text.
std::string read_text(const FileBytes& file);

}  // namespace sporeling
