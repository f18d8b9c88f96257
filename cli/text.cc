#include "text.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>

namespace sporeling::cli {
namespace {

/// Applies fmt's debug escapes to all but the characters in `kept`.
std::string escape_except(std::string_view raw, std::string_view kept) {
  std::string result;
  while (!raw.empty()) {
    const size_t length = std::min(raw.find_first_of(kept), raw.size());
    const std::string in_quotes = text("{:?}", raw.substr(0, length));
    result.append(in_quotes, 1, in_quotes.size() - 2);
    result += raw.substr(length, 1);
    raw.remove_prefix(std::min(length + 1, raw.size()));
  }
  return result;
}

}  // namespace

std::string format_list(fmt::string_view pattern, fmt::format_args values) { return fmt::vformat(pattern, values); }

std::string printable(std::string_view name) { return escape_except(name, "\"\\"); }

std::string quote(std::string_view name) { return text("'{}'", printable(name)); }

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string result;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (i > 0) result += separator;
    result += parts[i];
  }
  return result;
}

std::string counted(size_t count, std::string_view noun) { return text("{} {}{}", count, noun, count == 1 ? "" : "s"); }

std::string with_commas(uint64_t number) {
  return number < 1000 ? text("{}", number) : text("{},{:03}", with_commas(number / 1000), number % 1000);
}

std::string byte_size(uint64_t bytes) {
  if (bytes < 1024) return text("{} B", bytes);
  double size = static_cast<double>(bytes) / 1024;
  std::string_view prefixes = "KMGTPE";
  for (; size >= 1024; size /= 1024) prefixes.remove_prefix(1);
  return text("{:.1f} {}iB", size, prefixes.front());
}

std::string with_prefix(double number) {
  constexpr double kRoundsToThousand = 999.5;
  if (number < kRoundsToThousand) return text("{:.0f}", number);
  std::string_view prefixes = "kMGTPE";
  for (number /= 1000; number >= kRoundsToThousand && prefixes.size() > 1; number /= 1000) prefixes.remove_prefix(1);
  return text("{:.3g} {}", number, prefixes.front());
}

void print(std::string_view output) {
  if (std::fwrite(output.data(), 1, output.size(), stdout) != output.size() || std::fflush(stdout) != 0) {
    fail("cannot write to standard output: {}", std::strerror(errno));
  }
}

void print_message(std::string_view message) {
  std::fprintf(stderr, "sporeling: %s\n", escape_except(message, "\"\\\n").c_str());
}

}  // namespace sporeling::cli
