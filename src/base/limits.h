#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/text.h"

// The process's bounds on what a file may ask for. SECURITY.md says what each one counts.

namespace sporeling {

enum class Limit {
  kFileBytes,
  kUnpackedBytes,
  kTensorBytes,
  kRank,
  kNodes,
  kExpandedNodes,
  kNesting,
  kLoopIterations,
  kWork,
  kImagePixels,
  kMemoryBytes,
};

/// Both fail with `kInvalidArgument`, and say what would be accepted.
Limit limit_named(std::string_view name);
void set_limit(Limit limit, int64_t value);

/// Fails with `kInvalidArgument` if it is left to a variable of the environment that is malformed.
int64_t limit_of(Limit limit);

/// Fails with `kPastLimit`, or for memory `kOutOfMemory`. The message names the limit, and says how to change it.
[[noreturn, gnu::cold]] void fail_past(Limit limit, const std::string& cause);

template <typename... Parts>
void check_limit(Limit limit, int64_t amount, const Parts&... cause) {
  if (amount > limit_of(limit)) fail_past(limit, concat(cause...));
}

}  // namespace sporeling
