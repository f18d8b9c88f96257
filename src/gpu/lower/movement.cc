#include "ir/ops/movement.h"

#include <algorithm>

#include "gpu/lower/rules.h"
#include "ir/elements.h"
#include "ir/ops/shapes.h"
#include "ir/ops/training.h"
#include "runtime/lower/lower.h"

namespace sporeling::gpu {
namespace {

bool only_moves(const Graph& graph, const Node& node) {
  const Op& op = node.op;
  if (const auto* pad = op.as<Pad>()) {
    const std::vector<int64_t> amounts = load_all<int64_t>(graph[node.operands[1]].value->tensor());
    return pad->mode == Pad::Mode::kConstant && std::ranges::all_of(amounts, [](int64_t each) { return each >= 0; });
  }
  return only_relabels(op) || op.as<Dropout>() != nullptr || op.as<Broadcast>() != nullptr ||
         op.as<Transpose>() != nullptr || op.as<Slice>() != nullptr || op.as<Concat>() != nullptr;
}

}  // namespace

/// Views and copies are the CPU's own.
const Rule kMovement = {only_moves, [](DeviceLowering& lowering, ValueId value) { lower_movement(lowering, value); }};

}  // namespace sporeling::gpu
