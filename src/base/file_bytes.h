#pragma once

#include <cstddef>
#include <span>
#include <string>

namespace sporeling {

/// The bytes of a model while it loads: a mapped file, or a caller's buffer.
class FileBytes {
 public:
  /// Maps a regular file. Fails with `kFile`, naming the path and the cause.
  explicit FileBytes(const std::string& path);
  /// Refers to `buffer`, which must outlive this.
  explicit FileBytes(std::span<const std::byte> buffer) : bytes_(buffer) {}
  FileBytes(const FileBytes&) = delete;
  FileBytes& operator=(const FileBytes&) = delete;
  ~FileBytes();

  std::span<const std::byte> bytes() const { return bytes_; }

  /// As it was given, and empty for a buffer.
  const std::string& path() const { return path_; }

  /// Takes the mapped pages of `part` out of the process's memory, so that loading never holds both a file and its
  /// packed weights. They stay readable.
  void evict(std::span<const std::byte> part) const;

 private:
  std::string path_;
  std::span<const std::byte> bytes_;
  bool mapped_ = false;
};

}  // namespace sporeling
