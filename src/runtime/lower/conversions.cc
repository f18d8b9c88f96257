#include "ir/ops/quantization.h"
#include "passes/term.h"
#include "runtime/lower/lower.h"
#include "runtime/lower/rounding.h"
#include "runtime/lower/sweep.h"

namespace sporeling {

// The elementwise steps that read or write bytes by themselves, where no kernel has taken them in.

namespace {

/// Defines `result`, which has its operands' shape. The views are theirs and then its own.
struct ByteSweep {
  ByteSweep(Lowering& lowering, std::span<const ValueId> operands, ValueId result, std::string_view name) {
    const Shape& shape = lowering.shape(result);
    const Dims order = choose_order(lowering, operands, shape);
    for (const ValueId operand : operands) views.push_back(read_in_order(lowering, operand, shape, order, false));
    views.push_back(lowering.write(result, Layout::loose(order)));
    needs.kernel = concat(name, " ", shape);
    for (const View& view : views) needs.touched.push_back(view.address);
  }

  std::vector<View> views;
  StepNeeds needs;
};

template <typename T>
kernels::RowsOf<T> rows_of(const Sweep& sweep, const Frame& frame, size_t view, const Sweep::Block& block) {
  const Sweep::Part<T> part = sweep.part<T>(frame, view, block);
  return {part.data, part.row_step};
}

void emit_dequantize(Lowering& lowering, ValueId value) {
  const std::vector<ValueId>& operands = lowering[value].operands;
  const RunScale scale(lowering, operands[1], operands[2]);
  auto [views, needs] = ByteSweep(lowering, {operands.data(), 1}, value, "dequantize");
  scale.describe(needs);
  lowering.emit(std::move(needs), [sweep = Sweep(views), scale, &kernels = lowering.kernels()](const Frame& frame) {
    const kernels::Scale known = scale.in(frame);
    sweep.run(frame, 1, [&](const Sweep::Block& block) {
      kernels.dequantize(rows_of<const uint8_t>(sweep, frame, 0, block), rows_of<float>(sweep, frame, 1, block),
                         block.extent, known);
    });
  });
}

}  // namespace

bool lower_dequantize(Lowering& lowering, ValueId value) {
  const Node& node = lowering[value];
  const bool is_term = node.op.as<Rescale>() != nullptr && byte_source(lowering.graph(), node.operands[0]);
  if (!is_term && !byte_source(lowering.graph(), value)) return false;
  lowering.postpone(value, node.type.dtype == DType::kF32 ? emit_dequantize : lower_to_reference);
  return true;
}

bool lower_quantize(Lowering& lowering, ValueId value) {
  const Node& node = lowering[value];
  const auto* quantize = node.op.as<Quantize>();
  if (quantize == nullptr || node.type.dtype != DType::kU8 || lowering[node.operands[0]].type.dtype != DType::kF32 ||
      !has_one_scale(lowering.graph(), node)) {
    return false;
  }
  const RunScale scale(lowering, node.operands[1], node.operands[2]);
  auto [views, needs] = ByteSweep(lowering, {node.operands.data(), 1}, value, "quantize");
  scale.describe(needs);
  lowering.emit(std::move(needs), [sweep = Sweep(views), scale, rounds_away = quantize->rounds_away,
                                   &kernels = lowering.kernels()](const Frame& frame) {
    const kernels::Scale known = scale.in(frame);
    sweep.run(frame, 2, [&](const Sweep::Block& block) {
      kernels.quantize(rows_of<const float>(sweep, frame, 0, block), rows_of<uint8_t>(sweep, frame, 1, block),
                       block.extent, known.scale, {.zero_point = known.zero_point, .rounds_away = rounds_away});
    });
  });
  return true;
}

bool lower_look_up(Lowering& lowering, ValueId value) {
  const Node& node = lowering[value];
  if (node.op.as<LookUp>() == nullptr) return false;
  const Address table = lowering.view(node.operands[1]).address;
  auto [views, needs] = ByteSweep(lowering, {node.operands.data(), 1}, value, "int8 table");
  lowering.emit(std::move(needs), [sweep = Sweep(views), table, &kernels = lowering.kernels()](const Frame& frame) {
    sweep.run(frame, 1, [&](const Sweep::Block& block) {
      kernels.look_up(rows_of<const uint8_t>(sweep, frame, 0, block), rows_of<uint8_t>(sweep, frame, 1, block),
                      block.extent, reinterpret_cast<const uint8_t*>(frame.bytes(table)));
    });
  });
  return true;
}

bool lower_byte_sum(Lowering& lowering, ValueId value) {
  const std::optional<SumOfBytes> found = sum_of_bytes(lowering, value);
  if (!found) return false;
  absorb_through(lowering, value, found->result);
  auto [views, needs] = ByteSweep(lowering, found->terms, found->result, "int8 sum");
  lowering.emit(std::move(needs), [sweep = Sweep(views), sum = found->sum,
                                   &kernels = lowering.kernels()](const Frame& frame) {
    sweep.run(frame, 1, [&](const Sweep::Block& block) {
      kernels.add_bytes(rows_of<const uint8_t>(sweep, frame, 0, block), rows_of<const uint8_t>(sweep, frame, 1, block),
                        rows_of<uint8_t>(sweep, frame, 2, block), block.extent, sum);
    });
  });
  return true;
}

}  // namespace sporeling
