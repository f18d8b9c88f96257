#include <array>
#include <limits>

#include "formats/layers.h"
#include "formats/onnx/operator_table.h"
#include "ir/ops/gather.h"
#include "ir/ops/ordering.h"

namespace sporeling::onnx {
namespace {

/// The order is free without "sorted", and so is sorted all the same.
ValueId top_k(Call& call) {
  const ValueId count = call.opset() < 10 ? call.integers({call.attributes().integer("k")}) : call.flat(call.input(1));
  const int axis = call.axis(-1, call.rank(call.input(0)));
  const Ranking top = top_elements(call, call.input(0), axis, count, call.attributes().flag("largest", true));
  call.set_output(1, top.positions);
  return top.values;
}

ValueId nonzero(Call& call) {
  const ValueId x = call.input(0);
  const ValueId flags = call.dtype(x) == DType::kString ? call.negated(call.equal(x, call.scalar_like(x, 0))) : x;
  return call.transpose(nonzero_indices(call, flags), {1, 0});
}

/// Without the attribute "axis", the first input counts as flat.
std::pair<ValueId, int> input_and_axis(const Call& call) {
  const ValueId x = call.attributes().has("axis") ? call.input(0) : call.flat(call.input(0));
  return {x, call.axis(0, call.rank(x))};
}

ValueId compress(Call& call) {
  const auto [x, axis] = input_and_axis(call);
  const ValueId conditions = call.slice_between(call.input(1, 1), 0, call.integers({0}), call.extent(x, axis));
  return call.gather(x, call.true_positions(conditions), axis);
}

ValueId unique(Call& call) {
  const auto [x, axis] = input_and_axis(call);
  const Distinct distinct =
      distinct_rows(call, call.flatten(call.move_axis(x, axis, 0), 1), call.attributes().flag("sorted", true));
  return call.set_outputs(std::array{call.gather(x, distinct.first_positions, axis), distinct.first_positions,
                                     distinct.inverse, distinct.counts});
}

ValueId non_max_suppression(Call& call) {
  ValueId boxes = call.input(0, 3);
  if (call.attributes().flag("center_point_box")) {
    const ValueId centres = call.slice(boxes, 2, 0, 2);
    const ValueId halves = call.scaled(call.slice(boxes, 2, 2, 4), 0.5);
    boxes = call.concatenate({call.sub(centres, halves), call.add(centres, halves)}, 2);
  }
  const auto limit = [&](size_t index, double fallback) {
    return call.has_input(index) ? call.input(index) : call.scalar_like(boxes, fallback);
  };
  const ValueId kept = call.emit(
      Suppress{}, {boxes, call.input(1), limit(2, 0), limit(3, 0), limit(4, -std::numeric_limits<double>::infinity())});
  const ValueId places = nonzero_indices(call, call.at_most(call.integer(0), kept));
  return call.concatenate({call.slice(places, 1, 0, 2), call.unsqueeze(call.emit(GatherParts{}, {kept, places}), {1})},
                          1);
}

constexpr Operator kOperators[] = {
    {"Compress", 2, compress, "axis"},
    {"NonMaxSuppression", 5, non_max_suppression, "center_point_box"},
    {"NonZero", 1, nonzero},
    {"TopK", 2, top_k, "axis k largest sorted"},
    {"Unique", 1, unique, "axis sorted"},
};

}  // namespace

std::span<const Operator> selection_operators() { return kOperators; }

}  // namespace sporeling::onnx
