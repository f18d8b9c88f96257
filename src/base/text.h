#pragma once

#include <concepts>
#include <string>
#include <string_view>
#include <type_traits>

namespace sporeling {

/// Overloads of `append` say how `concat` spells a type. Add one beside any type that appears in messages.
void append(std::string& text, std::string_view part);
void append(std::string& text, const char* part);
void append(std::string& text, double number);
template <std::integral T>
void append(std::string& text, T number) {
  text += std::to_string(number);
}

/// How a part of a message is passed. Literals of any length then share one instance of a template.
template <typename T>
using MessagePart =
    std::conditional_t<std::is_array_v<T>, const char*, std::conditional_t<std::is_scalar_v<T>, T, const T&>>;

template <typename... Parts>
std::string concat_parts(Parts... parts) {
  std::string text;
  (append(text, parts), ...);
  return text;
}

template <typename... Parts>
[[gnu::always_inline]] inline std::string concat(const Parts&... parts) {
  return concat_parts<MessagePart<Parts>...>(parts...);
}

}  // namespace sporeling
