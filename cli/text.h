#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace sporeling::cli {

/// fmt's formatter, compiled once.
std::string format_list(fmt::string_view pattern, fmt::format_args values);

template <typename... Values>
std::string text(fmt::format_string<Values...> pattern, Values&&... values) {
  return format_list(pattern, fmt::make_format_args(values...));
}

/// Ends the command with exit status 1 and this message.
template <typename... Values>
[[noreturn]] void fail(fmt::format_string<Values...> pattern, Values&&... values) {
  throw std::runtime_error(format_list(pattern, fmt::make_format_args(values...)));
}

/// Spells control characters and invalid UTF-8 as escapes, so that outside text cannot steer a terminal.
std::string printable(std::string_view name);
/// A name or a path for a message: printable, in single quotes.
std::string quote(std::string_view name);

std::string join(const std::vector<std::string>& parts, std::string_view separator);
/// "1 input", "2 inputs".
std::string counted(size_t count, std::string_view noun);
/// "11,689,512".
std::string with_commas(uint64_t number);
/// "44.6 MiB".
std::string byte_size(uint64_t bytes);
/// "3.63 G", "120 k" or "17".
std::string with_prefix(double number);

/// Fails if standard output does not take all of it.
void print(std::string_view output);
/// Writes to standard error after the program's name, printable but for its line breaks.
void print_message(std::string_view message);

}  // namespace sporeling::cli
