#pragma once

#include <concepts>
#include <string>
#include <string_view>

namespace sporeling {

/// Overloads of `append` say how `concat` spells a type. Add one beside any type that appears in messages.
inline void append(std::string& text, std::string_view part) { text += part; }
void append(std::string& text, double number);
template <std::integral T>
void append(std::string& text, T number) {
  text += std::to_string(number);
}

template <typename... Parts>
std::string concat(const Parts&... parts) {
  std::string text;
  (append(text, parts), ...);
  return text;
}

}  // namespace sporeling
