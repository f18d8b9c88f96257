#include "base/replace_file.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <random>
#include <system_error>

#include "base/error.h"

namespace sporeling {

void replace_file(const std::string& path, std::string_view bytes) {
  const std::string temporary = concat(path, ".", std::random_device()(), ".tmp");
  int cause = 0;
  const auto note = [&](bool is_done) { cause = cause != 0 || is_done ? cause : errno; };
  std::FILE* const file = std::fopen(temporary.c_str(), "wbxe");
  note(file != nullptr);
  if (file != nullptr) {
    note(std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size() && std::fflush(file) == 0 &&
         fsync(fileno(file)) == 0);
    note(std::fclose(file) == 0);
    note(cause != 0 || std::rename(temporary.c_str(), path.c_str()) == 0);
    if (cause != 0) std::remove(temporary.c_str());
  }
  if (cause != 0) fail(Fault::kFile, "cannot write '", path, "': ", std::generic_category().message(cause));
}

}  // namespace sporeling
