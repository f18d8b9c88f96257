#include "base/text_file.h"

#include <algorithm>
#include <locale>

#include "base/error.h"

namespace sporeling {
namespace {

std::string from_utf16(const FileBytes& file) {
  const std::string_view bytes = file.content();
  const size_t high = bytes[0] == '\xFE' ? 0 : 1;
  std::u16string units(bytes.size() / 2 - 1, 0);
  for (size_t i = 0; i < units.size(); ++i)
    units[i] = static_cast<uint8_t>(bytes[2 * i + 2 + high]) << 8 | static_cast<uint8_t>(bytes[2 * i + 3 - high]);
  std::string text(3 * units.size(), 0);
  auto* const start = reinterpret_cast<char8_t*>(text.data());
  std::mbstate_t state{};
  const char16_t* read = nullptr;
  char8_t* written = nullptr;
  std::use_facet<std::codecvt<char16_t, char8_t, std::mbstate_t>>(std::locale::classic())
      .out(state, units.data(), units.data() + units.size(), read, start, start + text.size(), written);
  if (bytes.size() % 2 != 0 || read != units.data() + units.size())
    fail(Fault::kFile, "cannot read '", file.path(), "' as UTF-16; save it as UTF-8");
  text.resize(written - start);
  return text;
}

}  // namespace

std::string read_text(const FileBytes& file) {
  const std::string_view bytes = file.content();
  std::string text =
      is_utf16(bytes) ? from_utf16(file) : std::string(bytes.substr(bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0));
  if (text.find('\0') != text.npos) fail(Fault::kFile, "'", file.path(), "' is not text; save it as UTF-8");
  size_t kept = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\r' || text[i + 1] != '\n') text[kept++] = text[i] == '\r' ? '\n' : text[i];
  }
  text.resize(kept);
  return text;
}

}  // namespace sporeling
