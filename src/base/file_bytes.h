#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace sporeling {

/// The bytes of a model while it loads: a mapped file, a caller's buffer, or a copy.
class FileBytes {
 public:
  /// Maps a regular file. Fails with `kFile`, naming the path and the cause.
  explicit FileBytes(const std::string& path);
  /// Refers to `buffer`, which must outlive this.
  explicit FileBytes(std::span<const std::byte> buffer, std::string path = {})
      : path_(std::move(path)), bytes_(buffer) {}
  FileBytes(std::vector<std::byte>&& owned, std::string path)
      : path_(std::move(path)), owned_(std::move(owned)), bytes_(owned_) {}
  FileBytes(const FileBytes&) = delete;
  FileBytes& operator=(const FileBytes&) = delete;
  ~FileBytes();

  std::span<const std::byte> bytes() const { return bytes_; }

  std::string_view content() const { return {reinterpret_cast<const char*>(bytes_.data()), bytes_.size()}; }
  /// As it was given. External data lie beside it, and a buffer need not have one.
  const std::string& path() const { return path_; }

  /// Takes the mapped pages of `part` out of the process's memory, so that loading never holds both a file and its
  /// packed weights. They stay readable.
  void evict(std::span<const std::byte> part) const;

 private:
  std::string path_;
  std::vector<std::byte> owned_;
  std::span<const std::byte> bytes_;
  bool mapped_ = false;
};

}  // namespace sporeling
