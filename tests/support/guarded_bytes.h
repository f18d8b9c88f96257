#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>
#include <cstring>
#include <memory>
#include <new>

#include "base/integers.h"

namespace sporeling {

/// Bytes that begin or end at a page that cannot be touched. They, and the rest of their pages, start out blank.
class GuardedBytes {
 public:
  /// Any float made of this byte is a NaN that no arithmetic on numbers gives.
  static constexpr std::byte kBlank{0xFF};

  enum class Guard { kBefore, kAfter };

  GuardedBytes(size_t size, Guard guard) : size_(size) {
    const int64_t page = sysconf(_SC_PAGESIZE);
    room_ = round_up(static_cast<int64_t>(size), page);
    const size_t mapped = room_ + 2 * page;
    void* mapping = mmap(nullptr, mapped, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) throw std::bad_alloc();
    pages_ = {static_cast<std::byte*>(mapping) + page, [=](std::byte*) { munmap(mapping, mapped); }};
    mprotect(pages_.get(), room_, PROT_READ | PROT_WRITE);
    std::memset(pages_.get(), static_cast<int>(kBlank), room_);
    data_ = pages_.get() + (guard == Guard::kBefore ? 0 : room_ - size);
  }

  std::byte* data() const { return data_; }
  size_t size() const { return size_; }
  std::shared_ptr<std::byte> share() const { return {pages_, data_}; }

  void forbid_writing() const { mprotect(pages_.get(), room_, PROT_READ); }

  /// Whether nothing was written on the side that has no guard.
  bool is_blank_outside() const {
    return is_blank(data_ == pages_.get() ? data_ + size_ : pages_.get(), room_ - size_);
  }

  static bool is_blank(const void* start, size_t size) {
    const auto* bytes = static_cast<const std::byte*>(start);
    return size == 0 || (bytes[0] == kBlank && std::memcmp(bytes, bytes + 1, size - 1) == 0);
  }

 private:
  std::shared_ptr<std::byte> pages_;
  size_t room_ = 0;
  std::byte* data_ = nullptr;
  size_t size_;
};

}  // namespace sporeling
