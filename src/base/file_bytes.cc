#include "base/file_bytes.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/file_image.h"
#include "base/memory.h"

namespace sporeling {
namespace {

/// Evicting costs a system call, which a few pages are not worth.
constexpr size_t kLeastEviction = size_t{32} << 10;
/// Bounds what a copy holds twice.
constexpr size_t kCopyChunk = size_t{2} << 20;
/// A larger buffer is kept only while the parts are about as large.
constexpr size_t kLargestSpare = size_t{16} << 20;

}  // namespace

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

void FileBytes::lend(std::span<const std::byte> part, const std::function<void(const std::byte*)>& reader) const {
  if (!image_ || image_->is_fetched(part)) {
    reader(part.data());
    if (part.size() >= kLeastEviction) evict(part);
    return;
  }
  // The buffer is taken, because the reader may read another part.
  size_t size = std::exchange(spare_size_, 0);
  std::shared_ptr<std::byte> buffer = std::move(spare_);
  if (size < part.size() || size > std::max(kLargestSpare, 2 * part.size())) {
    buffer.reset();
    size = part.size() > kLargestSpare ? part.size() : std::bit_ceil(part.size());
    buffer = allocate_bytes(size);
  }
  image_->copy(part, buffer.get());
  reader(buffer.get());
  spare_ = std::move(buffer);
  spare_size_ = size;
}

void FileBytes::move_out(std::span<const std::byte> part, std::byte* destination) const {
  if (image_ && !image_->is_fetched(part)) return image_->copy(part, destination);
  for (size_t done = 0; done < part.size(); done += kCopyChunk) {
    const auto chunk = part.subspan(done, std::min(kCopyChunk, part.size() - done));
    lend(chunk, [&](const std::byte* bytes) { std::copy_n(bytes, chunk.size(), destination + done); });
  }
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
