#include "base/float_state.h"

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace sporeling {

#if defined(__x86_64__)

ScopedFloatState::ScopedFloatState() : control_(_mm_getcsr()) {
  constexpr unsigned kDenormalsAreZero = 0x40;
  _mm_setcsr(_MM_MASK_MASK | _MM_FLUSH_ZERO_ON | kDenormalsAreZero);
}

ScopedFloatState::~ScopedFloatState() { _mm_setcsr(control_); }

#elif defined(__aarch64__)

ScopedFloatState::ScopedFloatState() {
  constexpr uint64_t kFlushToZero = uint64_t{1} << 24;
  asm volatile("mrs %0, fpcr\n mrs %1, fpsr" : "=r"(control_), "=r"(status_));
  asm volatile("msr fpcr, %0" : : "r"(kFlushToZero) : "memory");
}

ScopedFloatState::~ScopedFloatState() {
  asm volatile("msr fpcr, %0\n msr fpsr, %1" : : "r"(control_), "r"(status_) : "memory");
}

#else
#error "Sporeling builds for x86-64 and aarch64"
#endif

}  // namespace sporeling
