#include "base/text.h"

#include <array>
#include <charconv>

namespace sporeling {

void append(std::string& text, std::string_view part) { text += part; }

void append(std::string& text, const char* part) { text += part; }

void append(std::string& text, double number) {
  std::array<char, 32> digits{};
  text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number, std::chars_format::general, 7).ptr);
}

}  // namespace sporeling
