#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "ir/ops/elementwise.h"
#include "runtime/lower/lower.h"
#include "runtime/lower/sweep.h"

namespace sporeling {
namespace {

using Bool = uint8_t;

/// An operand along one row, whose step is known to the compiler, so that it can use vectors.
template <typename T, int kStep>
struct Row {
  const T* data;
  T operator[](int64_t column) const { return data[column * kStep]; }
};

template <typename T>
struct StridedRow {
  const T* data;
  int64_t step;
  T operator[](int64_t column) const { return data[column * step]; }
};

template <typename Function, typename Result, typename... Rows>
void map_row(const Function& function, Result* __restrict result, int64_t columns, Rows... operands) {
  for (int64_t column = 0; column < columns; ++column) result[column] = function(operands[column]...);
}

template <typename Function, typename Result, typename First, typename... Others>
void map_block(const Function& function, kernels::Extent extent, Sweep::Part<Result> result,
               Sweep::Part<const First> first, Sweep::Part<const Others>... others) {
  for (int64_t row = 0; row < extent.rows; ++row) {
    const auto at = [row](const auto& part) { return part.data + row * part.row_step; };
    const auto map = [&](auto... rows) { map_row(function, at(result), extent.columns, rows...); };
    if (first.column_step == 1 && ((others.column_step == 1) && ...)) {
      map(Row<First, 1>{at(first)}, Row<Others, 1>{at(others)}...);
    } else if (first.column_step == 1 && ((others.column_step == 0) && ...)) {
      map(Row<First, 1>{at(first)}, Row<Others, 0>{at(others)}...);
    } else if (first.column_step == 0 && ((others.column_step == 1) && ...)) {
      map(Row<First, 0>{at(first)}, Row<Others, 1>{at(others)}...);
    } else {
      map(StridedRow<First>{at(first), first.column_step}, StridedRow<Others>{at(others), others.column_step}...);
    }
  }
}

template <typename Result, typename... Operands, typename Function>
bool emit_map(Lowering& lowering, ValueId value, Function function) {
  const Node& node = lowering[value];
  const Dims order =
      choose_order(lowering, std::span(node.operands).last(std::min<size_t>(sizeof...(Operands), 2)), node.type.shape);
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

template <typename T>
bool emit_comparison(Lowering& lowering, ValueId value, BinaryKind kind) {
  switch (kind) {
    case BinaryKind::kEqual: return emit_map<Bool, T, T>(lowering, value, std::equal_to());
    case BinaryKind::kLess: return emit_map<Bool, T, T>(lowering, value, std::less());
    case BinaryKind::kLessOrEqual: return emit_map<Bool, T, T>(lowering, value, std::less_equal());
    default: return false;
  }
}

template <typename T>
bool emit_widening(Lowering& lowering, ValueId value) {
  return emit_map<float, T>(lowering, value, [](T x) { return static_cast<float>(x); });
}

bool lower_binary(Lowering& lowering, ValueId value, BinaryKind kind, DType dtype) {
  if (kind == BinaryKind::kAnd || kind == BinaryKind::kOr) {
    const int needed = kind == BinaryKind::kAnd ? 2 : 1;
    return emit_map<Bool, Bool, Bool>(lowering, value,
                                      [needed](Bool a, Bool b) { return (a != 0) + (b != 0) >= needed; });
  }
  switch (dtype) {
    case DType::kF32: return emit_comparison<float>(lowering, value, kind);
    case DType::kI32: return emit_comparison<int32_t>(lowering, value, kind);
    case DType::kI64: return emit_comparison<int64_t>(lowering, value, kind);
    default: return false;
  }
}

bool lower_cast_to_float(Lowering& lowering, ValueId value, DType from) {
  switch (from) {
    case DType::kBool: return emit_map<float, Bool>(lowering, value, [](Bool x) { return static_cast<float>(x != 0); });
    case DType::kI8: return emit_widening<int8_t>(lowering, value);
    case DType::kU8: return emit_widening<uint8_t>(lowering, value);
    case DType::kI32: return emit_widening<int32_t>(lowering, value);
    default: return false;
  }
}

}  // namespace

bool lower_logic(Lowering& lowering, ValueId value) {
  const Node& node = lowering[value];
  const DType first = lowering[node.operands[0]].type.dtype;
  if (const auto* binary = node.op.as<Binary>()) return lower_binary(lowering, value, binary->kind, first);
  if (node.type.dtype != DType::kF32) return false;
  if (node.op.as<Cast>() != nullptr) return lower_cast_to_float(lowering, value, first);
  return node.op.as<Select>() != nullptr &&
         emit_map<float, Bool, float, float>(lowering, value,
                                             [](Bool is, float a, float b) { return is != 0 ? a : b; });
}

}  // namespace sporeling
