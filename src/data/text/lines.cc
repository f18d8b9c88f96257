#include "data/text/lines.h"

#include "base/text_file.h"

namespace sporeling::data {
namespace {

Strings lines_of(std::string_view text) {
  Strings lines;
  for (size_t at = 0; at < text.size(); at += lines.back().size() + 1)
    lines.emplace_back(text.substr(at, text.find('\n', at) - at));
  return lines;
}

}  // namespace

std::string read_utf8(const std::string& path) {
  std::string text = read_text(FileBytes(path));
  if (is_utf8(text)) return text;
  int64_t number = 0;
  for (const std::string& line : lines_of(text)) expect_utf8_line(line, path, ++number);
  return text;
}

Strings read_lines(const std::string& path) {
  Strings lines = lines_of(read_utf8(path));
  while (!lines.empty() && trimmed(lines.back()).empty()) lines.pop_back();
  return lines;
}

void expect_utf8_line(std::string_view line, const std::string& path, int64_t number) {
  if (!is_utf8(line)) fail(Fault::kFile, "line ", number, " of '", path, "' is not UTF-8; save it as UTF-8");
}

std::string trimmed(std::string_view text) {
  constexpr std::string_view kSpaces = " \t\r\n";
  text = text.substr(0, text.find_last_not_of(kSpaces) + 1);
  return std::string(text.substr(std::min(text.find_first_not_of(kSpaces), text.size())));
}

}  // namespace sporeling::data
