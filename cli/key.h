#pragma once

#include <string_view>

#include "include/api/key.h"

namespace sporeling::cli {

/// From 32, 48 or 64 hexadecimal digits, or none. `flag` names it in the message, which never shows the digits.
mindspore::Key parse_key(std::string_view digits, std::string_view flag);

}  // namespace sporeling::cli
