#include <utility>
#include <vector>

#include "ir/ops/elementwise.h"
#include "runtime/lower/lower.h"
#include "runtime/lower/sweep.h"

namespace sporeling {
namespace {

using Bool = uint8_t;

template <typename Function, typename Result, typename... Parts>
void map_block(const Function& function, kernels::Extent extent, Sweep::Part<Result> result, Parts... operands) {
  for (int64_t row = 0; row < extent.rows; ++row) {
    for (int64_t column = 0; column < extent.columns; ++column) {
      result.data[row * result.row_step + column] =
          function(operands.data[row * operands.row_step + column * operands.column_step]...);
    }
  }
}

template <typename Result, typename... Operands, typename Function>
bool emit_map(Lowering& lowering, ValueId value, Function function) {
  const Node& node = lowering[value];
  const Dims order = choose_order(lowering, std::span(node.operands).last(2), node.type.shape);
  std::vector<View> views;
  for (ValueId operand : node.operands)
    views.push_back(lowering.view(operand).broadcast_to(node.type.shape).permuted(order));
  views.push_back(lowering.write(value, Layout::loose(order)));
  StepNeeds needs = {concat("logic ", node.type)};
  for (const View& view : views) needs.touched.push_back(view.address);

  lowering.emit(std::move(needs), [sweep = Sweep(views), function](const Frame& frame) {
    constexpr size_t kPasses = 4;
    sweep.run(frame, kPasses, [&](const Sweep::Block& block) {
      [&]<size_t... kIndices>(std::index_sequence<kIndices...>) {
        map_block(function, block.extent, sweep.part<Result>(frame, sizeof...(Operands), block),
                  sweep.part<const Operands>(frame, kIndices, block)...);
      }
      (std::index_sequence_for<Operands...>());
    });
  });
  return true;
}

}  // namespace

bool lower_logic(Lowering& lowering, ValueId value) {
  const Node& node = lowering[value];
  if (node.op.as<Select>() != nullptr && node.type.dtype == DType::kF32) {
    return emit_map<float, Bool, float, float>(lowering, value,
                                               [](Bool is, float a, float b) { return is != 0 ? a : b; });
  }
  const auto* binary = node.op.as<Binary>();
  if (binary == nullptr || (binary->kind != BinaryKind::kAnd && binary->kind != BinaryKind::kOr)) return false;
  return emit_map<Bool, Bool, Bool>(
      lowering, value,
      [needed = binary->kind == BinaryKind::kAnd ? 2 : 1](Bool a, Bool b) { return (a != 0) + (b != 0) >= needed; });
}

}  // namespace sporeling
