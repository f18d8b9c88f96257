#include "api/heap.h"

#include <dlfcn.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <new>

namespace {

std::atomic<size_t> allocations = 0;
std::atomic<size_t> bytes = 0;
std::atomic<int64_t> living = 0;

/// This thread counts its allocations, and fails those in the range.
thread_local struct {
  size_t count = 0;
  size_t first = 0;
  size_t end = 0;
} failing;

void* allocate(size_t size, std::align_val_t alignment = std::align_val_t{alignof(std::max_align_t)}) {
  ++allocations;
  bytes += size;
  if (const size_t index = failing.count++; index >= failing.first && index < failing.end) return nullptr;
  void* block = nullptr;
  const size_t boundary = std::max(static_cast<size_t>(alignment), sizeof block);
  if (posix_memalign(&block, boundary, std::max<size_t>(size, 1)) != 0) return nullptr;
  ++living;
  return block;
}

void release(void* block) {
  living -= block != nullptr ? 1 : 0;
  std::free(block);
}

void* or_throw(void* block) { return block != nullptr ? block : throw std::bad_alloc(); }

}  // namespace

void* operator new(size_t size) { return or_throw(allocate(size)); }
void* operator new(size_t size, std::align_val_t alignment) { return or_throw(allocate(size, alignment)); }
void* operator new(size_t size, const std::nothrow_t&) noexcept { return allocate(size); }
void* operator new(size_t size, std::align_val_t alignment, const std::nothrow_t&) noexcept {
  return allocate(size, alignment);
}
void operator delete(void* block) noexcept { release(block); }
void operator delete(void* block, size_t) noexcept { release(block); }
void operator delete(void* block, std::align_val_t) noexcept { release(block); }
void operator delete(void* block, size_t, std::align_val_t) noexcept { release(block); }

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

int64_t living_allocations() { return living; }

bool fail_allocation(size_t index, bool persists, const std::function<void()>& action) {
  failing = {0, index, persists ? SIZE_MAX : index + 1};
  action();
  failing.end = 0;
  return failing.count > index;
}

}  // namespace sporeling::test

/// PoCL never frees what its compiler takes, and leaves too short a stack for a suppression to name.
// NOLINTNEXTLINE(clang-diagnostic-reserved-identifier)
extern "C" [[gnu::visibility("default")]] int __lsan_is_turned_off() {
  return dlopen("libOpenCL.so.1", RTLD_LAZY | RTLD_NOLOAD) != nullptr ? 1 : 0;
}
