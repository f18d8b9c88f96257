#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "include/api/allocator.h"

namespace sporeling::api {

/// Where a tensor's bytes are, and who releases them.
///
/// `SetData` takes ownership by default, and programs chain models with `b.SetData(a.MutableData())`. So every block
/// that a tensor owns is listed by address, and a tensor that is handed one becomes its joint owner.
class TensorData {
 public:
  static constexpr size_t kUnknownSize = SIZE_MAX;

  /// Null unless there are at least `size` bytes, as far as anyone can know.
  std::byte* get(size_t size) const { return size <= size_ ? data_ : nullptr; }

  /// Moves to `size` new, unset bytes.
  std::byte* allocate(const std::shared_ptr<mindspore::Allocator>& allocator, size_t size);

  /// Has no data afterwards. Memory of the library's own is kept for the next `allocate`, since blocks of ever new
  /// sizes would leave the heap full of holes.
  void drop();

  void release_spare() { spare_ = nullptr; }

  /// Whether the caller has supplied the memory.
  bool is_callers() const;
  /// Takes it to have so many bytes, if that is not known.
  void note_size(size_t size) { size_ = size_ == kUnknownSize ? size : size_; }

  // Both of these give data that were taken earlier back to the caller. Allocated data stay alive, since the caller may
  // hold their address and hand it back later.
  void borrow(void* data, size_t size = kUnknownSize);
  void take(void* data, const std::shared_ptr<mindspore::Allocator>& allocator);

 private:
  struct Block;

  void give_back_taken();

  std::byte* data_ = nullptr;
  size_t size_ = 0;
  std::shared_ptr<Block> allocated_;
  std::shared_ptr<Block> taken_;
  std::shared_ptr<std::byte> spare_;
  size_t spare_size_ = 0;  ///< Of `spare_`, or of `allocated_` while that uses it; zero for a caller's allocator.
};

}  // namespace sporeling::api
