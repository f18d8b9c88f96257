#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

// Whatever can outgrow the file that asks for it is counted here, against the process's limit on memory. Everything
// that takes memory fails with `kOutOfMemory`.

namespace sporeling {

/// A cache line, and the widest vector.
inline constexpr size_t kAlignment = 64;

/// Uninitialised memory aligned to `kAlignment`; never null. Large blocks come straight from the system, on huge pages
/// where it has them, and go back to it when released.
std::shared_ptr<std::byte> allocate_bytes(size_t size);

/// For memory that is to come from elsewhere.
void count_memory(size_t size);
void uncount_memory(size_t size) noexcept;
/// For memory that is soon given back.
void check_room_for(size_t size);

void* new_counted(size_t size);
void delete_counted(void* block, size_t size) noexcept;

template <typename T>
struct CountingAllocator {
  using value_type = T;  // NOLINT(readability-identifier-naming)

  CountingAllocator() = default;
  template <typename U>
  CountingAllocator(const CountingAllocator<U>& /*other*/) {}

  T* allocate(size_t count) { return static_cast<T*>(new_counted(count * sizeof(T))); }
  void deallocate(T* elements, size_t count) noexcept { delete_counted(elements, count * sizeof(T)); }
  friend bool operator==(CountingAllocator, CountingAllocator) = default;
};

template <typename T>
using CountedVector = std::vector<T, CountingAllocator<T>>;

}  // namespace sporeling
