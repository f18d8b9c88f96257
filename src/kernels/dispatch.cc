#include <cstdlib>
#include <string_view>

#include "base/error.h"
#include "kernels/kernels.h"

namespace sporeling::kernels {

namespace baseline {
extern const Kernels kKernels;
}
namespace avx2 {
extern const Kernels kKernels;
}
namespace avx512 {
extern const Kernels kKernels;
}
namespace neon {
extern const Kernels kKernels;
}

namespace {

#if defined(__x86_64__)

const Kernels* const kSets[] = {&baseline::kKernels, &avx2::kKernels, &avx512::kKernels};

int supported_count() {
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("bmi2")) return 1;
  const bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                          __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
  return has_avx512 ? 3 : 2;
}

#else

const Kernels* const kSets[] = {&neon::kKernels};

int supported_count() { return 1; }

#endif

const Kernels& choose() {
  const Kernels& widest = *kSets[supported_count() - 1];
  const char* cap = std::getenv("SPORELING_MAX_ISA");
  if (cap == nullptr || *cap == '\0') return widest;
  if (cap == std::string_view("baseline")) return *kSets[0];
  std::string known;
  for (const Kernels* set : kSets) {
    if (cap == std::string_view(set->name)) return set->lanes < widest.lanes ? *set : widest;
    known += concat(known.empty() ? "" : ", ", set->name);
  }
  fail(Fault::kInvalidArgument, "SPORELING_MAX_ISA is '", cap, "', which is none of: ", known);
}

}  // namespace

bool has_kernel(UnaryKind kind) {
  switch (kind) {
    case UnaryKind::kLog:
    case UnaryKind::kSin:
    case UnaryKind::kCos:
    case UnaryKind::kSoftplus:
    case UnaryKind::kNot:
    case UnaryKind::kIsNan: return false;
    default: return true;
  }
}

bool has_kernel(BinaryKind kind) { return kind <= BinaryKind::kMax; }

const Kernels* supported(int index) { return index < supported_count() ? kSets[index] : nullptr; }

const Kernels& best() {
  static const Kernels& chosen = choose();
  return chosen;
}

const Kernels& best_reduced() { return best(); }

}  // namespace sporeling::kernels
