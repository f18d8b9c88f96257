#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace sporeling {

/// The limits, and the memory that counts against one of them.
struct Ledger {
  static constexpr size_t kCapacity = 32;

  /// Each is a value with its bits inverted, so that zero means "not decided yet".
  std::array<std::atomic<int64_t>, kCapacity> limits;
  std::atomic<size_t> memory;
};

/// It is exported for the dataset library alone, which has its own copy of the rest of this folder.
[[gnu::visibility("default")]] Ledger& process_ledger();

}  // namespace sporeling
