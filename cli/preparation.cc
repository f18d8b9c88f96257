#include "preparation.h"

#include <strings.h>

#include <algorithm>
#include <filesystem>

#include "paths.h"

namespace sporeling::cli {
namespace {

bool has_extension(const std::string& path, std::initializer_list<const char*> extensions) {
  return std::ranges::any_of(
      extensions, [&](const char* each) { return strcasecmp(path_of(path).extension().string().c_str(), each) == 0; });
}

}  // namespace

bool is_image_file(const std::string& path) { return has_extension(path, {".jpg", ".jpeg", ".png"}); }

bool is_sound_file(const std::string& path) { return has_extension(path, {".wav", ".flac"}); }

}  // namespace sporeling::cli
