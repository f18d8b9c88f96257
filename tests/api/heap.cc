#include "api/heap.h"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <new>

namespace {

std::atomic<size_t> allocations = 0;
std::atomic<size_t> bytes = 0;
thread_local int64_t until_failure = -1;

void* allocate(size_t size, std::align_val_t alignment = std::align_val_t{alignof(std::max_align_t)}) {
  ++allocations;
  bytes += size;
  if (until_failure >= 0 && until_failure-- == 0) return nullptr;
  void* block = nullptr;
  const size_t boundary = std::max(static_cast<size_t>(alignment), sizeof block);
  return posix_memalign(&block, boundary, std::max<size_t>(size, 1)) == 0 ? block : nullptr;
}

void* or_throw(void* block) { return block != nullptr ? block : throw std::bad_alloc(); }

}  // namespace

void* operator new(size_t size) { return or_throw(allocate(size)); }
void* operator new(size_t size, std::align_val_t alignment) { return or_throw(allocate(size, alignment)); }
void* operator new(size_t size, const std::nothrow_t&) noexcept { return allocate(size); }
void* operator new(size_t size, std::align_val_t alignment, const std::nothrow_t&) noexcept {
  return allocate(size, alignment);
}
void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, size_t) noexcept { std::free(block); }
void operator delete(void* block, std::align_val_t) noexcept { std::free(block); }
void operator delete(void* block, size_t, std::align_val_t) noexcept { std::free(block); }

namespace sporeling::test {

size_t allocations_in(const std::function<void()>& action) {
  const size_t before = allocations;
  action();
  return allocations - before;
}

size_t bytes_allocated_in(const std::function<void()>& action) {
  const size_t before = bytes;
  action();
  return bytes - before;
}

bool fail_allocation(size_t index, const std::function<void()>& action) {
  until_failure = static_cast<int64_t>(index);
  action();
  const bool has_failed = until_failure < 0;
  until_failure = -1;
  return has_failed;
}

}  // namespace sporeling::test
