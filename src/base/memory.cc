#include "base/memory.h"

#include <new>

#include "base/error.h"
#include "base/integers.h"
#include "base/ledger.h"
#include "base/limits.h"
#include "base/system.h"

namespace sporeling {
namespace {

/// What a small block costs beside its bytes: its alignment, and the count of its owners.
constexpr size_t kOverhead = 128;

[[noreturn]] void fail_to_allocate(size_t counted, size_t size) {
  uncount_memory(counted);
  fail(Fault::kOutOfMemory, "cannot allocate ", size, " bytes");
}

std::shared_ptr<std::byte> allocate_pages(size_t size) {
  count_memory(size);
  const size_t mapped = size + os::kHugePage;
  void* mapping = os::map_pages(mapped);
  if (mapping == nullptr) fail_to_allocate(size, size);
  auto* start = reinterpret_cast<std::byte*>(round_up(reinterpret_cast<intptr_t>(mapping), os::kHugePage));
  // The last, partly used huge page is left to small pages, so that it costs only what is touched.
  os::prefer_huge_pages(start, size / os::kHugePage * os::kHugePage);
  return {start, [mapping, size](std::byte*) {
            os::unmap_pages(mapping, size + os::kHugePage);
            uncount_memory(size);
          }};
}

}  // namespace

std::shared_ptr<std::byte> allocate_bytes(size_t size) {
  if (size >= os::kHugePage) return allocate_pages(size);
  count_memory(size + kOverhead);
  void* block = operator new (size, std::align_val_t{kAlignment}, std::nothrow);
  if (block == nullptr) fail_to_allocate(size + kOverhead, size);
  return {static_cast<std::byte*>(block), [size](std::byte* bytes) {
            operator delete (bytes, std::align_val_t{kAlignment});
            uncount_memory(size + kOverhead);
          }};
}

void count_memory(size_t size) {
  const auto limit = static_cast<size_t>(limit_of(Limit::kMemoryBytes));
  std::atomic<size_t>& memory = process_ledger().memory;
  size_t used = memory.load(std::memory_order_relaxed);
  do {
    if (size > limit || used > limit - size)
      fail_past(Limit::kMemoryBytes, concat("cannot allocate ", size, " bytes beside the ", used, " in use"));
  } while (!memory.compare_exchange_weak(used, used + size, std::memory_order_relaxed));
}

void uncount_memory(size_t size) noexcept { process_ledger().memory.fetch_sub(size, std::memory_order_relaxed); }

void check_room_for(size_t size) {
  count_memory(size);
  uncount_memory(size);
}

void* new_counted(size_t size) {
  count_memory(size);
  void* const block = operator new(size, std::nothrow);
  if (block == nullptr) fail_to_allocate(size, size);
  return block;
}

void delete_counted(void* block, size_t size) noexcept {
  operator delete(block);
  uncount_memory(size);
}

}  // namespace sporeling
