#include "gpu/lower/rules.h"

#include <algorithm>

#include "ir/ops/movement.h"
#include "ir/ops/shapes.h"

namespace sporeling::gpu {
namespace {

/// A table needs two axes to spare, and a long index two arguments for each.
constexpr int kMostAxes = 8;

constexpr const Rule* kRules[] = {&kMovement, &kElementwise, &kMatMul,    &kAttention, &kConvolution, &kPool,
                                  &kOverlap,  &kSoftmax,     &kNormalize, &kReduce,    &kGather,      &kResize};

bool fits_kernels(const TensorType& type) {
  return type_name(type.dtype) != nullptr && type.dtype != DType::kF16 && type.shape.rank() <= kMostAxes &&
         element_count(type.shape) <= kMostElements;
}

}  // namespace

const Rule* rule_for(const Graph& graph, const Node& node) {
  const auto suits = [&](ValueId operand) {
    const TensorType& type = graph[operand].type;
    // The list of extents for a scalar is empty too.
    const bool may_be_empty =
        node.op.as<Concat>() != nullptr || (operand != node.operands[0] && only_relabels(node.op));
    return fits_kernels(type) && (may_be_empty || !type.shape.contains(0));
  };
  if (!fits_kernels(node.type) || node.type.shape.contains(0) || !std::ranges::all_of(node.operands, suits))
    return nullptr;
  const auto* const* found = std::ranges::find_if(kRules, [&](const Rule* rule) { return rule->accepts(graph, node); });
  return found != std::end(kRules) ? *found : nullptr;
}

}  // namespace sporeling::gpu
