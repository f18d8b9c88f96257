#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <variant>
#include <vector>

#include "gpu/device.h"
#include "runtime/view.h"

namespace sporeling::gpu {

/// Work-items along each of three axes.
using Sides = std::array<size_t, 3>;

/// The word in which kernels report a bad index.
struct FaultWord {};

/// An address is two of a kernel's arguments: the buffer, and an offset in bytes.
using Argument = std::variant<Address, int32_t, float, FaultWord>;

/// One call of a kernel. It may be repeated, because it never writes what it reads.
struct Launch {
  std::shared_ptr<const Compiled> compiled;
  std::vector<Argument> arguments;
  Sides items{};  ///< A kernel returns early from those that round this up to whole groups.
  /// The sizes of group to choose from, which all give the same bits. The first serves if there is no other.
  std::vector<Sides> groups;
  int magnitude = 0;                     ///< The logarithm of its work, by which like launches share their tuning.
  mutable std::atomic<int> chosen = -1;  ///< Among `groups`, once it has run.
};

}  // namespace sporeling::gpu
