#include "base/replace_file.h"

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <random>
#include <system_error>

#include "base/error.h"
#include "base/paths.h"
#include "base/system.h"

namespace sporeling {

void replace_file(const std::string& path, std::string_view bytes) {
  const std::string temporary = concat(path, ".", std::random_device()(), ".tmp");
  // Nothing that can throw stands between making the temporary file and removing it.
  const std::filesystem::path from = path_of(temporary);
  const std::filesystem::path to = path_of(path);
  std::error_code cause;
  const auto note = [&](bool is_done) {
    if (!cause && !is_done) cause.assign(errno, std::generic_category());
  };
  std::FILE* const file = os::create_file(temporary);
  note(file != nullptr);
  if (file != nullptr) {
    note(std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size() && std::fflush(file) == 0 && os::sync(file));
    note(std::fclose(file) == 0);
    if (!cause) std::filesystem::rename(from, to, cause);
    if (std::error_code ignored; cause) std::filesystem::remove(from, ignored);
  }
  if (cause) fail(Fault::kFile, "cannot write '", path, "': ", cause.message());
}

}  // namespace sporeling
