#include "key.h"

#include <charconv>

#include "text.h"

namespace sporeling::cli {

mindspore::Key parse_key(std::string_view digits, std::string_view flag) {
  mindspore::Key key;
  bool is_valid = digits.size() % 16 == 0 && digits.size() != 16 && digits.size() <= 2 * sizeof(key.key);
  for (; is_valid && !digits.empty(); digits.remove_prefix(2)) {
    is_valid = std::from_chars(digits.data(), digits.data() + 2, key.key[key.len++], 16).ptr == digits.data() + 2;
  }
  if (!is_valid) fail("{} must be 32, 48 or 64 hexadecimal digits", flag);
  return key;
}

}  // namespace sporeling::cli
