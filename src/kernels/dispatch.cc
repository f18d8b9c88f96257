#include <array>
#include <cstdlib>
#include <optional>
#include <string_view>
#include <vector>

#if defined(__x86_64__)
#include <cpuid.h>
#else
#include <sys/auxv.h>
#endif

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

/// A value of SPORELING_MAX_ISA.
struct Level {
  std::string_view name;
  const Kernels* kernels;
  bool is_supported;
  bool has_dot = false;
};

#if defined(__x86_64__)
bool has_avx2_vnni() {
  std::array<unsigned, 4> words = {};
  return __get_cpuid_count(7, 1, words.data(), &words[1], &words[2], &words[3]) != 0 && (words[0] & bit_AVXVNNI) != 0;
}

std::vector<Level> find_levels() {
  __builtin_cpu_init();
  const bool has_avx2 =
      __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
  const bool has_avx512 = has_avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                          __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
  return {{"baseline", &baseline::kKernels, true},
          {"avx2", &avx2::kKernels, has_avx2},
          {"avx2vnni", &avx2::kKernels, has_avx2 && has_avx2_vnni(), true},
          {"avx512", &avx512::kKernels, has_avx512},
          {"avx512vnni", &avx512::kKernels, has_avx512 && __builtin_cpu_supports("avx512vnni"), true}};
}
#else
std::vector<Level> find_levels() {
  return {{"neon", &neon::kKernels, true},
          {"neondot", &neon::kKernels, (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0, true}};
}
#endif

struct Sets {
  Sets() {
    all.reserve(levels.size());
    for (const Level& level : levels) {
      if (!level.is_supported) continue;
      Kernels& set = all.emplace_back(*level.kernels);
      if (level.has_dot) set.dot = set.extended_dot;
#if defined(__x86_64__)
      if (level.kernels != &avx512::kKernels) continue;
      set.narrower = &all[1];
      // Zen 4 runs a 512-bit instruction as two halves.
      if (__builtin_cpu_is("amdfam19h")) set.narrower_cost = 1.15F;
      if (!__builtin_cpu_supports("avx512bf16")) continue;
      reduced = set;
      reduced->name = "avx512bf16";
      reduced->reduced = &avx512::kReducedKernels;
#endif
    }
  }

  std::vector<Level> levels = find_levels();
  std::vector<Kernels> all;        ///< One for each level that is supported.
  std::optional<Kernels> reduced;  ///< The last of those, with more.
};

/// Never destroyed, since a model may run while the process ends.
const Sets& sets() {
  static const auto* const instance = new Sets;
  return *instance;
}

const Kernels& choose() {
  const char* cap = std::getenv("SPORELING_MAX_ISA");
  if (cap == nullptr || *cap == '\0') return sets().all.back();
  if (cap == std::string_view("baseline")) return sets().all[0];
  std::string known;
  size_t count = 0;
  for (const Level& level : sets().levels) {
    count += level.is_supported ? 1 : 0;
    if (cap == level.name) return sets().all[count - 1];
    known += concat(known.empty() ? "" : ", ", level.name);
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

const Kernels* supported(int index) { return index < std::ssize(sets().all) ? &sets().all[index] : nullptr; }

const Kernels& best() {
  static const Kernels& chosen = choose();
  return chosen;
}

const Kernels& best_reduced() {
  return sets().reduced && best().lanes == sets().reduced->lanes ? *sets().reduced : best();
}

}  // namespace sporeling::kernels
