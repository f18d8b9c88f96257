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

constexpr Lower kForBytes[] = {lower_dequantize,   lower_quantize,     lower_look_up,    lower_byte_sum,
                               lower_narrow_table, lower_byte_product, lower_byte_layers};

bool has_elements(const Graph& graph, const Node& node) {
  return std::ranges::none_of(node.operands, [&](ValueId operand) { return graph[operand].type.shape.contains(0); });
}

}  // namespace

void lower_on_cpu(Lowering& lowering, ValueId value, Arithmetic arithmetic) {
  const auto accepts = [&](Lower lower) { return lower(lowering, value); };
  if (std::ranges::any_of(kForAnyType, accepts)) return;
  if (arithmetic == Arithmetic::kKernels && has_elements(lowering.graph(), lowering[value])) {
    if (std::ranges::any_of(kForBytes, accepts) ||
        (is_of_floats(lowering, value) && std::ranges::any_of(kForFloats, accepts)))
      return;
  }
  lower_to_reference(lowering, value);
}

Plan make_plan(const Graph& graph, const Weights& weights, const kernels::Kernels& kernels, Arithmetic arithmetic) {
  Lowering lowering(graph, weights, kernels);
  for (ValueId value = 0; value < static_cast<ValueId>(graph.nodes.size()); ++value) {
    if (lowering.begin(value)) lower_on_cpu(lowering, value, arithmetic);
  }
  return std::move(lowering).finish();
}

}  // namespace sporeling
