#include <array>
#include <cstdlib>
#include <optional>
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
extern const ReducedKernels kReducedKernels;
}  // namespace avx512
namespace neon {
extern const Kernels kKernels;
}

namespace {

/// The sets that this build has, from the plainest up.
struct Sets {
#if defined(__x86_64__)
  Sets() {
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("bmi2")) return;
    supported = 2;
    if (!__builtin_cpu_supports("avx512f") || !__builtin_cpu_supports("avx512vl") ||
        !__builtin_cpu_supports("avx512dq") || !__builtin_cpu_supports("avx512bw")) {
      return;
    }
    supported = 3;
    Kernels& widest = all[2];
    widest.narrower = &all[1];
    // Zen 4 runs a 512-bit instruction as two halves.
    if (__builtin_cpu_is("amdfam19h")) widest.narrower_cost = 1.15F;
    if (!__builtin_cpu_supports("avx512bf16")) return;
    reduced = widest;
    reduced->name = "avx512bf16";
    reduced->reduced = &avx512::kReducedKernels;
  }

  std::array<Kernels, 3> all = {baseline::kKernels, avx2::kKernels, avx512::kKernels};
#else
  std::array<Kernels, 1> all = {neon::kKernels};
#endif
  int supported = 1;
  std::optional<Kernels> reduced;  ///< The last of `all`, with more.
};

const Sets& sets() {
  static const Sets instance;
  return instance;
}

const Kernels& choose() {
  const Kernels& widest = sets().all[sets().supported - 1];
  const char* cap = std::getenv("SPORELING_MAX_ISA");
  if (cap == nullptr || *cap == '\0') return widest;
  if (cap == std::string_view("baseline")) return sets().all[0];
  std::string known;
  for (const Kernels& set : sets().all) {
    if (cap == std::string_view(set.name)) return set.lanes < widest.lanes ? set : widest;
    known += concat(known.empty() ? "" : ", ", set.name);
  }
  fail(Fault::kInvalidArgument, "SPORELING_MAX_ISA is '", cap, "', which is none of: ", known);
}

}  // namespace

const Kernels& Kernels::for_columns(int64_t columns) const {
  if (narrower == nullptr) return *this;
  const auto padded = [&](const Kernels& set) { return static_cast<float>(set.panels(columns).padded_columns()); };
  return padded(*narrower) * narrower_cost <= padded(*this) ? *narrower : *this;
}

bool has_kernel(UnaryKind kind) {
  if (kind >= UnaryKind::kNot) return false;
  switch (kind) {
    case UnaryKind::kLog:
    case UnaryKind::kSin:
    case UnaryKind::kCos:
    case UnaryKind::kSoftplus: return false;
    default: return true;
  }
}

bool has_kernel(BinaryKind kind) { return kind <= BinaryKind::kMax; }

const Kernels* supported(int index) { return index < sets().supported ? &sets().all[index] : nullptr; }

const Kernels& best() {
  static const Kernels& chosen = choose();
  return chosen;
}

const Kernels& best_reduced() { return sets().reduced && &best() == &sets().all.back() ? *sets().reduced : best(); }

}  // namespace sporeling::kernels
