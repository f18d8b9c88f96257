#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace sporeling::cli {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

/// A file or a pipe, read from start to end. Failures give the system's reason, and leave the path to the caller.
class InputFile {
 public:
  explicit InputFile(const std::string& path);

  /// The bytes still to come, unless this is a pipe or a device.
  std::optional<uint64_t> remaining() const { return remaining_; }

  /// Returns fewer than `limit` bytes only at the end. Memory grows with what arrives, whatever the limit.
  std::string read(size_t limit);

 private:
  std::unique_ptr<std::FILE, CloseFile> file_;
  std::optional<uint64_t> remaining_;
};

/// Writes under a temporary name and renames, so that `path` is either whole or as it was.
void replace_file(const std::string& path, std::initializer_list<std::string_view> parts);

}  // namespace sporeling::cli
