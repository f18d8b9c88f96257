#include "ir/elements.h"
#include "ir/ops/gather.h"
#include "runtime/lower/lower.h"
#include "runtime/quantized_packing.h"

namespace sporeling {

bool lower_narrow_table(Lowering& lowering, ValueId value) {
  const Node& node = lowering[value];
  if (node.op.as<Gather>() == nullptr) return false;
  const std::optional<Packing> packing = Packing::of_weights(lowering.kernels(), lowering.graph(), node);
  if (!packing) return false;
  const TensorType& type = lowering[node.operands[1]].type;
  const Address indices = lowering.read(node.operands[1], Layout::dense(type.shape.rank())).address;
  const Address table = lowering.packed(node.operands[0], *packing).address;
  const Address rows = lowering.write(value, Layout::dense(node.type.shape.rank())).address;
  lowering.emit({concat("gather ", node.type.shape, packing->remark()), {indices, table, rows}},
                [=, packing = *packing](const Frame& frame) {
                  const Tensor chosen = Tensor::borrow(type, frame.bytes(indices));
                  for (int64_t i = 0, count = chosen.count(); i < count; ++i) {
                    expand_column(packing, frame.floats(table),
                                  checked_index(load<int64_t>(chosen, i), packing.panels.columns),
                                  frame.floats(rows) + i * packing.depth());
                  }
                });
  return true;
}

}  // namespace sporeling
