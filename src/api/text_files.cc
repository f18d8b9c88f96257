#include "include/sporeling/text_files.h"

#define SI_IMPLEMENTATION  // Debian's header would otherwise need a library.
#define SI_NO_CONVERSION
#include <SimpleIni.h>

#include <algorithm>

#include "api/failure.h"
#include "base/error.h"
#include "base/text_file.h"

namespace sporeling {
namespace {

constexpr size_t kLargestConfig = size_t{1} << 20;

std::string text_of(const std::string& path, size_t limit) try {
  const FileBytes file(path);
  if (file.size() > limit) fail(Fault::kFile, "'", path, "' is larger than the limit of ", limit, " bytes");
  return read_text(file);
} catch (const Error& error) {
  api::refuse(mindspore::kLiteFileError, error.what());
}

/// The parser would pass over a line that it cannot read.
void check_lines(const std::string& path, std::string_view text) {
  bool has_section = false;
  for (size_t number = 1; !text.empty(); ++number) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
    if (line.empty() || line[0] == '#' || line[0] == ';') continue;
    has_section = has_section || line[0] == '[';
    if (has_section && line.find(line[0] == '[' ? ']' : '=') != line.npos) continue;
    api::refuse(mindspore::kLiteFileError, "line ", number, " of '", path,
                "' is neither a [section] nor a key=value in one");
  }
}

}  // namespace

mindspore::Status ReadText(const std::string& path, std::string* text) {
  return api::status_of([&] { api::non_null(text, "the text") = text_of(path, SIZE_MAX); });
}

mindspore::Status ReadConfig(const std::string& path, Config* config) {
  return api::status_of([&] {
    const std::string text = text_of(path, kLargestConfig);
    check_lines(path, text);
    CSimpleIniA ini;
    if (ini.LoadData(text) < 0) throw std::bad_alloc();
    CSimpleIniA::TNamesDepend sections;
    ini.GetAllSections(sections);
    Config read;
    for (const auto& section : sections) {
      for (const auto& [key, value] : *ini.GetSection(section.pItem)) read[section.pItem][key.pItem] = value;
    }
    api::non_null(config, "the configuration") = std::move(read);
  });
}

}  // namespace sporeling
