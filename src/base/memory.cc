#include "base/memory.h"

#include <cstdint>
#include <new>

#include "base/error.h"
#include "base/integers.h"
#include "base/system.h"

namespace sporeling {
namespace {

constexpr size_t kHugePage = size_t{2} << 20;

[[noreturn]] void fail_to_allocate(size_t size) { fail(Fault::kOutOfMemory, "cannot allocate ", size, " bytes"); }

std::shared_ptr<std::byte> allocate_pages(size_t size) {
  // The system would promise more than it has, and kill the process when the pages are touched.
  static const size_t installed = os::installed_memory();
  if (size > installed) fail_to_allocate(size);

  const size_t mapped = size + kHugePage;
  void* mapping = os::map_pages(mapped);
  if (mapping == nullptr) fail_to_allocate(size);
  auto* start = reinterpret_cast<std::byte*>(round_up(reinterpret_cast<intptr_t>(mapping), kHugePage));
  // The last, partly used huge page is left to small pages, so that it costs only what is touched.
  os::prefer_huge_pages(start, size / kHugePage * kHugePage);
  return {start, [mapping, mapped](std::byte*) { os::unmap_pages(mapping, mapped); }};
}

}  // namespace

std::shared_ptr<std::byte> allocate_bytes(size_t size) {
  if (size >= kHugePage) return allocate_pages(size);
  void* block = operator new (size, std::align_val_t{kAlignment}, std::nothrow);
  if (block == nullptr) fail_to_allocate(size);
  return {static_cast<std::byte*>(block), [](std::byte* p) { operator delete (p, std::align_val_t{kAlignment}); }};
}

}  // namespace sporeling
