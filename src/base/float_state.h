#pragma once

#include <cstdint>

namespace sporeling {

/// While it lives, this thread rounds to nearest, traps nothing and treats denormals as zero, which spares their
/// hundredfold cost. Afterwards the thread's modes and flags are exactly what they were.
class ScopedFloatState {
 public:
  ScopedFloatState();
  ScopedFloatState(const ScopedFloatState&) = delete;
  ScopedFloatState& operator=(const ScopedFloatState&) = delete;
  ~ScopedFloatState();

 private:
  uint64_t control_ = 0;
  [[maybe_unused]] uint64_t status_ = 0;
};

}  // namespace sporeling
