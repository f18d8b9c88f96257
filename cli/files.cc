#include "files.h"

#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <random>

#include "include/sporeling/last_error.h"
#include "include/sporeling/limits.h"
#include "paths.h"
#include "system.h"
#include "text.h"

namespace sporeling::cli {

InputFile::InputFile(const std::string& path) : file_(std::fopen(path.c_str(), "rb")) {
  struct stat status {};
  if (!file_ || fstat(fileno(file_.get()), &status) != 0) fail("{}", std::strerror(errno));
  if (S_ISREG(status.st_mode)) remaining_ = status.st_size;
}

std::string InputFile::read(size_t limit) {
  constexpr size_t kChunk = size_t{1} << 20;
  const int64_t most = SporelingGetLimit("file_bytes");
  if (most < 0) fail("{}", SporelingLastError());
  const auto check_size = [most](uint64_t size) {
    if (size > static_cast<uint64_t>(most))
      fail("it has {} bytes or more: that is past the limit 'file_bytes' of {}, which SPORELING_LIMIT_FILE_BYTES sets",
           size, most);
  };
  check_size(remaining_.value_or(0));
  std::string bytes;
  bytes.reserve(std::min<uint64_t>(limit, remaining_.value_or(0)));
  while (bytes.size() < limit && !std::feof(file_.get())) {
    const size_t start = bytes.size();
    bytes.resize(start + std::min(kChunk, limit - start));
    bytes.resize(start + std::fread(&bytes[start], 1, bytes.size() - start, file_.get()));
    if (std::ferror(file_.get())) fail("{}", std::strerror(errno));
    check_size(bytes.size());
  }
  if (remaining_) *remaining_ -= std::min<uint64_t>(*remaining_, bytes.size());
  return bytes;
}

void replace_file(const std::string& path, std::initializer_list<std::string_view> parts) {
#ifdef _WIN32
  constexpr const char* kCreate = "wb";  // Its C library has no exclusive mode.
#else
  constexpr const char* kCreate = "wbx";
#endif
  const std::string temporary = text("{}.{:08x}.tmp", path, std::random_device()());
  const std::filesystem::path from = path_of(temporary);
  const std::filesystem::path to = path_of(path);
  std::unique_ptr<std::FILE, CloseFile> file(std::fopen(temporary.c_str(), kCreate));
  const bool created = file != nullptr;
  const auto write = [&](std::string_view part) {
    return part.empty() || std::fwrite(part.data(), 1, part.size(), file.get()) == part.size();
  };
  std::error_code cause;
  if (created && std::all_of(parts.begin(), parts.end(), write) && sync_file(file.get()) &&
      std::fclose(file.release()) == 0) {
    std::filesystem::rename(from, to, cause);
    if (!cause) return;
  } else {
    cause.assign(errno, std::generic_category());
  }
  file.reset();
  if (created) std::remove(temporary.c_str());
  fail("cannot write {}: {}", quote(path), cause.message());
}

}  // namespace sporeling::cli
