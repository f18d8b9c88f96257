#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>

namespace sporeling::os {

/// A regular file as it was when it was opened. Whatever another process then does to it gives an error at worst, and
/// never a signal, nor other bytes. Every failure is a `kFile` or `kOutOfMemory`.
class FileImage {
 public:
  explicit FileImage(const std::string& path);
  FileImage(const FileImage&) = delete;
  FileImage& operator=(const FileImage&) = delete;
  ~FileImage();

  /// The addresses of the file's bytes. Only what has been fetched may be read.
  std::span<const std::byte> bytes() const;
  void fetch(std::span<const std::byte> part);
  bool is_fetched(std::span<const std::byte> part) const;
  /// Gives back the memory of a part, until it is fetched again.
  void evict(std::span<const std::byte> part);
  /// Needs no fetch, and any number of threads may call it.
  void copy(std::span<const std::byte> part, std::byte* destination) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sporeling::os
