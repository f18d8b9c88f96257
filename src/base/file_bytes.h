#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sporeling {

namespace os {
class FileImage;
}

/// The bytes of a file while it is read: on disk, in a caller's buffer, or in a copy. One on disk is read as its bytes
/// are asked for, and fails with `kFile` if it has changed by then. Only `copy` is for several threads.
class FileBytes {
 public:
  /// Opens a regular file. Fails with `kFile`, naming the path and the cause.
  explicit FileBytes(const std::string& path);
  /// Refers to `buffer`, which must outlive this.
  explicit FileBytes(std::span<const std::byte> buffer, std::string path = {});
  FileBytes(std::vector<std::byte>&& owned, std::string path);
  FileBytes(const FileBytes&) = delete;
  FileBytes& operator=(const FileBytes&) = delete;
  ~FileBytes();

  size_t size() const { return bytes_.size(); }
  std::span<const std::byte> bytes() const { return fetch(bytes_); }
  std::string_view content() const { return {reinterpret_cast<const char*>(bytes().data()), size()}; }
  /// The range must lie inside.
  std::span<const std::byte> part(size_t offset, size_t size) const { return fetch(bytes_.subspan(offset, size)); }
  /// Where the bytes lie, without reading any. Only those that have been fetched may be looked at.
  std::span<const std::byte> addresses() const { return bytes_; }
  /// Shows `reader` the bytes of a part, of which this then keeps no large one in memory.
  void lend(std::span<const std::byte> part, const std::function<void(const std::byte*)>& reader) const;
  /// Copies a part, and keeps no large one either.
  void move_out(std::span<const std::byte> part, std::byte* destination) const;
  /// Up to `size` bytes, of which this keeps nothing in memory.
  std::string copy(size_t offset, size_t size) const;
  /// All of it, apart from the disk or the caller's buffer.
  std::shared_ptr<const FileBytes> clone() const;

  /// As it was given. External data lie beside it, and a buffer need not have one.
  const std::string& path() const { return path_; }

  /// Takes a part out of the process's memory, so that loading never holds both a file and its packed weights.
  void evict(std::span<const std::byte> part) const;
  /// Brings it back, and returns it.
  std::span<const std::byte> fetch(std::span<const std::byte> part) const;

 private:
  std::string path_;
  std::vector<std::byte> owned_;
  std::unique_ptr<os::FileImage> image_;
  std::span<const std::byte> bytes_;
  /// What `lend` reads into. Using it again saves the system clearing new pages for each weight.
  mutable std::shared_ptr<std::byte> spare_;
  mutable size_t spare_size_ = 0;
};

}  // namespace sporeling
