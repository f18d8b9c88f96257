#include "base/file_bytes.h"

#include <algorithm>
#include <utility>

#include "base/file_image.h"
#include "base/memory.h"

namespace sporeling {

FileBytes::FileBytes(const std::string& path)
    : path_(path), image_(std::make_unique<os::FileImage>(path)), bytes_(image_->bytes()) {}

FileBytes::FileBytes(std::span<const std::byte> buffer, std::string path) : path_(std::move(path)), bytes_(buffer) {}

FileBytes::FileBytes(std::vector<std::byte>&& owned, std::string path)
    : path_(std::move(path)), owned_(std::move(owned)), bytes_(owned_) {}

FileBytes::~FileBytes() = default;

std::string FileBytes::copy(size_t offset, size_t size) const {
  const std::span<const std::byte> rest = bytes_.subspan(std::min(offset, bytes_.size()));
  const std::span<const std::byte> part = rest.first(std::min(size, rest.size()));
  if (!image_) return {reinterpret_cast<const char*>(part.data()), part.size()};
  std::string text(part.size(), 0);
  image_->copy(part, reinterpret_cast<std::byte*>(text.data()));
  return text;
}

std::shared_ptr<const FileBytes> FileBytes::clone() const {
  check_room_for(size());
  std::vector<std::byte> all(size());
  if (image_) {
    image_->copy(bytes_, all.data());
  } else {
    std::ranges::copy(bytes_, all.begin());
  }
  return std::make_shared<const FileBytes>(std::move(all), path_);
}

void FileBytes::evict(std::span<const std::byte> part) const {
  if (image_) image_->evict(part);
}

std::span<const std::byte> FileBytes::fetch(std::span<const std::byte> part) const {
  if (image_) image_->fetch(part);
  return part;
}

}  // namespace sporeling
