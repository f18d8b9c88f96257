// A file is the owner and the key, each ended by a zero, then the value, and then a fingerprint of all that.

#include "gpu/disk_cache.h"

#include <cstdlib>

#include "base/error.h"
#include "base/file_bytes.h"
#include "base/fingerprint.h"
#include "base/paths.h"
#include "base/replace_file.h"

namespace sporeling::gpu {
namespace {

constexpr size_t kSealBytes = sizeof(uint64_t);

std::string seal_of(std::string_view content) {
  const uint64_t seal = fingerprint(content);
  return {reinterpret_cast<const char*>(&seal), kSealBytes};
}

}  // namespace

std::string cache_folder() {
  if (const char* chosen = std::getenv("SPORELING_GPU_CACHE")) return chosen;
  for (const auto& [variable, below] :
       {std::pair("XDG_CACHE_HOME", ""), std::pair("LOCALAPPDATA", ""), std::pair("HOME", "/.cache")}) {
    const char* root = std::getenv(variable);
    if (root != nullptr && *root != 0) return concat(root, below, "/sporeling/gpu");
  }
  return {};
}

std::string DiskCache::heading(std::string_view key) const { return ((owner_ + '\0') += key) += '\0'; }

std::string DiskCache::path_for(std::string_view heading) const { return concat(folder_, "/", fingerprint(heading)); }

std::optional<std::string> DiskCache::find(std::string_view key) const {
  if (!is_on()) return std::nullopt;
  const std::string start = heading(key);
  try {
    const FileBytes file(path_for(start));
    if (file.size() < start.size() + kSealBytes || file.copy(0, start.size()) != start) return std::nullopt;
    const std::string_view content = file.content().substr(0, file.size() - kSealBytes);
    if (!file.content().ends_with(seal_of(content))) return std::nullopt;
    return std::string(content.substr(start.size()));
  } catch (const Error&) {
    return std::nullopt;
  }
}

void DiskCache::store(std::string_view key, std::string_view value) const {
  if (!is_on()) return;
  std::string content = heading(key);
  const std::string path = path_for(content);
  content += value;
  content += seal_of(content);
  std::error_code ignored;
  std::filesystem::create_directories(path_of(folder_), ignored);
  try {
    replace_file(path, content);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
  }
}

}  // namespace sporeling::gpu
