#include "base/file_bytes.h"

#include "base/system.h"

namespace sporeling {

FileBytes::FileBytes(const std::string& path) : path_(path), bytes_(os::map_file(path)), mapped_(!bytes_.empty()) {}

FileBytes::~FileBytes() {
  if (mapped_) os::unmap_file(bytes_);
}

void FileBytes::evict(std::span<const std::byte> part) const {
  if (mapped_) os::evict(part);
}

}  // namespace sporeling
