#include "base/system_files.h"

#include <array>
#include <charconv>
#include <cstdio>
#include <memory>

namespace sporeling {

std::string read_system_file(const std::filesystem::path& path) {
  const auto close = [](FILE* file) { std::fclose(file); };
  const std::unique_ptr<FILE, decltype(close)> file(std::fopen(path.string().c_str(), "re"), close);
  std::string text;
  if (!file) return text;
  std::array<char, 4096> block{};
  while (const size_t size = std::fread(block.data(), 1, block.size(), file.get())) text.append(block.data(), size);
  return text;
}

int64_t leading_number(std::string_view text, int base) {
  int64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number, base);
  return number;
}

}  // namespace sporeling
