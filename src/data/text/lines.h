#pragma once

#include "data/text/strings.h"

namespace sporeling::data {

/// A whole text file, as `read_text` gives it. Fails, with the line, on bytes that are not UTF-8.
std::string read_utf8(const std::string& path);

/// Its lines, but for empty ones at the end.
Strings read_lines(const std::string& path);

/// Fails unless `line` of the file is UTF-8.
void expect_utf8_line(std::string_view line, const std::string& path, int64_t number);

std::string trimmed(std::string_view text);

}  // namespace sporeling::data
