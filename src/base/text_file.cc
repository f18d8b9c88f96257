#include "base/text_file.h"

#include <iconv.h>

#include <algorithm>

#include "base/error.h"

namespace sporeling {
namespace {

std::string from_utf16(const FileBytes& file) {
  std::string text(2 * file.content().size(), 0);
  char* from = const_cast<char*>(file.content().data());
  char* to = text.data();
  size_t from_left = file.content().size();
  size_t to_left = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<intptr_t>(converter) != -1) {
    iconv(converter, &from, &from_left, &to, &to_left);
    iconv_close(converter);
  }
  if (from_left > 0) fail(Fault::kFile, "cannot read '", file.path(), "' as UTF-16; save it as UTF-8");
  text.resize(text.size() - to_left);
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
