#pragma once

#include "ir/graph.h"
#include "kernels/kernels.h"
#include "runtime/plan.h"
#include "runtime/weights.h"

namespace sporeling {

enum class Arithmetic { kKernels, kReference };

/// Chooses layouts, kernels and memory for a graph with static shapes. `weights` must outlive the plan.
Plan make_plan(const Graph& graph, const Weights& weights, const kernels::Kernels& kernels,
               Arithmetic arithmetic = Arithmetic::kKernels);

}  // namespace sporeling
