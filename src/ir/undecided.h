#pragma once

#include <cstdint>

#include "base/error.h"

namespace sporeling {

/// Says that a composition needs what is not known yet: a rank, an extent, or some value's elements. Whoever catches it
/// tries again later, through a `Deferred` node.
class Undecided : public Error {
 public:
  /// `awaited` is the value whose elements are needed, if that is the reason.
  explicit Undecided(int32_t awaited = -1)
      : Error(Fault::kUnsupported, "a rank or an attribute depends on what only a run can tell"), awaited_(awaited) {}

  int32_t awaited() const { return awaited_; }

 private:
  int32_t awaited_;
};

}  // namespace sporeling
