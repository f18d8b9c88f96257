#pragma once

#include "ir/graph.h"
#include "kernels/kernels.h"
#include "runtime/plan.h"
#include "runtime/weights.h"

namespace sporeling {

class Lowering;

enum class Arithmetic { kKernels, kReference };

/// Emits the steps for one node, whose operands are ready, and perhaps for some of its users.
void lower_on_cpu(Lowering& lowering, ValueId value, Arithmetic arithmetic = Arithmetic::kKernels);

/// Chooses layouts, kernels and memory for a graph with static shapes. `weights` must outlive the plan.
Plan make_plan(const Graph& graph, const Weights& weights, const kernels::Kernels& kernels,
               Arithmetic arithmetic = Arithmetic::kKernels);

}  // namespace sporeling
