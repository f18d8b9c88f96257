#include "api/allocators.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <utility>

#include "api/failure.h"
#include "api/locks.h"
#include "base/error.h"
#include "base/memory.h"

namespace sporeling::api {
namespace {

class LibraryAllocator final : public mindspore::Allocator {
 public:
  LibraryAllocator() { aligned_size_ = kAlignment; }

  using Allocator::Malloc;
  void* Malloc(size_t size) override {
    return value_of([&] { return allocate(size); });
  }
  /// Throws where `Malloc` gives null.
  void* allocate(size_t size) {
    const std::shared_ptr<std::byte> memory = allocate_bytes(size);
    const auto lock = lock_bookkeeping();
    blocks_.emplace(memory.get(), Block{memory});
    return memory.get();
  }

  void Free(void* ptr) override { try_free(ptr); }

  /// False, and nothing happens, if `ptr` is not a block's.
  bool try_free(void* ptr) {
    auto lock = lock_bookkeeping();
    const auto block = blocks_.extract(ptr);
    lock.unlock();  // Unmapping a large block takes a while.
    return !block.empty();
  }

  int RefCount(void* ptr) override { return IncRefCount(ptr, 0); }
  int SetRefCount(void* ptr, int ref_count) override {
    return update_count(ptr, [=](int) { return ref_count; });
  }
  int DecRefCount(void* ptr, int ref_count) override {
    return update_count(ptr, [=](int count) { return count - ref_count; });
  }
  int IncRefCount(void* ptr, int ref_count) override {
    return update_count(ptr, [=](int count) { return count + ref_count; });
  }

 private:
  struct Block {
    std::shared_ptr<std::byte> memory;
    int count = 0;
  };

  template <typename Update>
  int update_count(void* ptr, const Update& update) {
    const auto lock = lock_bookkeeping();
    const auto found = blocks_.find(ptr);
    if (found == blocks_.end()) return -1;
    return found->second.count = update(found->second.count);
  }

  std::map<void*, Block> blocks_;
};

}  // namespace

std::shared_ptr<std::byte> allocate_from(const std::shared_ptr<mindspore::Allocator>& allocator, size_t size) {
  if (!allocator) return allocate_bytes(size);
  // An allocator may answer a request for nothing with null.
  const size_t asked = std::max<size_t>(size, 1);
  auto* const ours = dynamic_cast<LibraryAllocator*>(allocator.get());
  void* const block = ours != nullptr ? ours->allocate(asked) : allocator->Malloc(asked);
  if (block == nullptr) fail(Fault::kOutOfMemory, "cannot allocate ", size, " bytes");
  return {static_cast<std::byte*>(block), [allocator](std::byte* memory) { allocator->Free(memory); }};
}

bool is_callers_own(const mindspore::Allocator* allocator) {
  return allocator != nullptr && dynamic_cast<const LibraryAllocator*>(allocator) == nullptr;
}

void release_handed_over(mindspore::Allocator* allocator, void* data) {
  if (auto* ours = dynamic_cast<LibraryAllocator*>(allocator)) {
    if (!ours->try_free(data)) std::free(data);
  } else if (allocator != nullptr) {
    allocator->Free(data);
  } else {
    std::free(data);
  }
}

}  // namespace sporeling::api

std::shared_ptr<mindspore::Allocator> mindspore::Allocator::Create() {
  return sporeling::api::value_of([] { return std::make_shared<sporeling::api::LibraryAllocator>(); });
}
