#pragma once

#include "base/thread_pool.h"
#include "ir/ops/training.h"
#include "kernels/kernels.h"

// The optimisers' arithmetic, on float32 tensors. The bits do not depend on the team.

namespace sporeling::train {

/// An `Update`'s operands from `kRate` on, in their own places.
using Numbers = std::array<float, Update::kCount>;

/// Sets all but the addresses and the gradient's scale. `count` is 1 for the first update.
void set_coefficients(kernels::Descent& descent, const Update& update, const Numbers& numbers, int64_t count);

/// Takes a step for each of `gradients`.
void descend(Team& team, const kernels::Kernels& kernels, std::span<const kernels::Descent> descents,
             Tensors gradients);

void add_to(Team& team, const kernels::Kernels& kernels, Tensors sums, Tensors terms);

/// The L2 norm of all their elements together.
double norm_of(Team& team, const kernels::Kernels& kernels, Tensors tensors);

}  // namespace sporeling::train
