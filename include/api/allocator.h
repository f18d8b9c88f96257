#pragma once

#include <cstddef>
#include <memory>

#include "include/api/data_type.h"
#include "include/api/visible.h"

namespace mindspore {

/// A source of memory. Set on a device info, it supplies a model's scratch memory and its input and output tensors.
///
/// The library calls only `Malloc(size)` and `Free`, accepts any alignment, and keeps the allocator alive until the
/// last block is back. An allocator that several threads' models share must be thread-safe.
class MS_API Allocator {
 public:
  /// The library's own allocator: thread-safe, and aligned to 64 bytes.
  static std::shared_ptr<Allocator> Create();

  virtual ~Allocator() = default;

  /// Null on failure.
  virtual void* Malloc(size_t size) = 0;
  /// For allocators of image memory.
  virtual void* Malloc(size_t /*width*/, size_t /*height*/, DataType /*type*/) { return nullptr; }
  virtual void Free(void* ptr) = 0;

  /// Each block carries a count for its users' own purposes, which starts at 0. These return the count as it then
  /// stands, or -1 for an address that is not a block's.
  virtual int RefCount(void* ptr) = 0;
  virtual int SetRefCount(void* ptr, int ref_count) = 0;
  virtual int DecRefCount(void* ptr, int ref_count) = 0;
  virtual int IncRefCount(void* ptr, int ref_count) = 0;

  virtual void* Prepare(void* ptr) { return ptr; }

 protected:
  size_t aligned_size_ = 32;
};

}  // namespace mindspore
