#include "runtime/planner.h"

#include <algorithm>
#include <utility>

#include "runtime/lower/lower.h"

namespace sporeling {
namespace {

constexpr Lower kForAnyType[] = {lower_probe, lower_foreign, lower_empty, lower_movement, lower_logic};

/// The first that accepts a node gets it.
constexpr Lower kForFloats[] = {lower_winograd,        lower_product,        lower_layers,  lower_elementwise,
                                lower_batched_product, lower_attention,      lower_softmax, lower_normalize,
                                lower_reduce,          lower_resize,         lower_overlap, lower_recur,
                                lower_gradient,        lower_filter_gradient};

bool suits_kernels(const Graph& graph, const Node& node) {
  const auto is_empty = [&](ValueId operand) { return graph[operand].type.shape.contains(0); };
  return node.type.dtype == DType::kF32 && graph[node.operands[0]].type.dtype == DType::kF32 &&
         std::none_of(node.operands.begin(), node.operands.end(), is_empty);
}

}  // namespace

Plan make_plan(const Graph& graph, const Weights& weights, const kernels::Kernels& kernels, Arithmetic arithmetic) {
  Lowering lowering(graph, weights, kernels);
  for (ValueId value = 0; value < static_cast<ValueId>(graph.nodes.size()); ++value) {
    const auto accepts = [&](Lower lower) { return lower(lowering, value); };
    if (!lowering.begin(value) || std::any_of(std::begin(kForAnyType), std::end(kForAnyType), accepts)) continue;
    const bool may_use_kernels = arithmetic == Arithmetic::kKernels && suits_kernels(graph, graph[value]);
    if (may_use_kernels && std::any_of(std::begin(kForFloats), std::end(kForFloats), accepts)) continue;
    lower_to_reference(lowering, value);
  }
  return std::move(lowering).finish();
}

}  // namespace sporeling
