#pragma once

#include <cstddef>
#include <memory>

namespace sporeling {

/// A cache line, and the widest vector.
inline constexpr size_t kAlignment = 64;

/// Uninitialised memory aligned to `kAlignment`; never null. Large blocks come straight from the system, on huge pages
/// where it has them, and go back to it when released. Fails with `kOutOfMemory`.
std::shared_ptr<std::byte> allocate_bytes(size_t size);

}  // namespace sporeling
