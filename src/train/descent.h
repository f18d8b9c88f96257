#pragma once

#include <vector>

#include "base/thread_pool.h"
#include "ir/ops/training.h"
#include "kernels/kernels.h"

// The optimisers' arithmetic, on float32 tensors. The bits do not depend on the team.

namespace sporeling::train {

/// An `Update`'s operands from `kRate` on, in their own places.
using Numbers = std::array<float, Update::kCount>;

/// Sets all but the addresses and the gradient's scale. `count` is 1 for the first update.
void set_coefficients(kernels::Descent& descent, const Update& update, const Numbers& numbers, int64_t count);

/// Shares out the work on tensors of fixed sizes. Once made it allocates nothing, so an update is never left half done.
class Descender {
 public:
  Descender() = default;
  /// Every list that it is given has tensors of these numbers of elements.
  explicit Descender(std::span<const int64_t> counts);

  void descend(Team& team, const kernels::Kernels& kernels, std::span<const kernels::Descent> descents) const;
  void add_to(Team& team, const kernels::Kernels& kernels, Tensors sums, Tensors terms) const;
  /// The L2 norm of all their elements together.
  double norm_of(Team& team, const kernels::Kernels& kernels, Tensors tensors);

 private:
  struct Piece {
    size_t tensor;
    kernels::Range range;

    float* start_in(Tensors tensors) const;
  };

  std::vector<Piece> pieces_;
  std::vector<double> squares_;
};

}  // namespace sporeling::train
