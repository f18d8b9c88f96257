#include <optional>

#include "formats/layers.h"
#include "formats/onnx/operator_table.h"
#include "ir/ops/gather.h"

namespace sporeling::onnx {
namespace {

template <typename Primitive>
ValueId gather(Call& call) {
  return call.emit(Primitive{call.axis(0, call.rank(call.input(0)))}, {call.input(0), call.input(1)});
}

ValueId gather_parts(Call& call) {
  const int shared = checked_axis(call.attributes().integer("batch_dims", 0), call.rank(call.input(1)));
  return call.emit(GatherParts{shared}, {call.input(0), call.input(1)});
}

std::optional<ReduceKind> merge_of(const FileNode& node) {
  using enum ReduceKind;
  return choose<std::optional<ReduceKind>>(
      node.attributes, "reduction",
      {{"none", std::nullopt}, {"add", kSum}, {"mul", kProduct}, {"min", kMin}, {"max", kMax}});
}

ValueId scatter(Call& call) { return call.emit(Scatter{merge_of(call.node())}, call.all_inputs()); }

ValueId scatter_elements(Call& call) {
  return call.emit(ScatterElements{call.axis(0, call.rank(call.input(0))), merge_of(call.node())}, call.all_inputs());
}

bool is_circular(const FileNode& node) {
  return choose<bool>(node.attributes, "mode", {{"linear", false}, {"circular", true}});
}

ValueId tensor_scatter(Call& call) {
  const ValueId cache = call.input(0);
  const ValueId update = call.input(1, call.rank(cache));
  const int axis = call.axis(-2, call.rank(cache));
  require(axis > 0, "it cannot write along the batch");
  ValueId places = call.positions(update, axis);
  if (call.has_input(2)) places = call.add(places, call.along(call.input(2), 0, call.rank(cache)));
  if (is_circular(call.node())) places = call.binary(BinaryKind::kMod, places, call.extent(cache, axis));
  return call.emit(ScatterElements{axis}, {cache, call.broadcast(places, call.shape_of(update)), update});
}

ValueId one_hot(Call& call) {
  ValueId indices = call.cast(call.input(0), DType::kI64);
  const ValueId depth = call.cast(call.as_scalar(call.input(1)), DType::kI64);
  if (call.opset() >= 11) indices = call.select(call.less(indices, call.integer(0)), call.add(indices, depth), indices);
  const ValueId values = call.reshape(call.input(2), call.integers({2}));
  return call.select(is_hot(call, indices, depth, call.axis(-1, call.rank(indices) + 1)), call.at(values, 0, 1),
                     call.at(values, 0, 0));
}

ValueId reverse_sequence(Call& call) {
  const auto axis = [&](std::string_view name, int fallback) {
    return checked_axis(call.attributes().integer(name, fallback), call.rank(call.input(0)));
  };
  return reverse_sequences(call, call.input(0), call.input(1), axis("time_axis", 0), axis("batch_axis", 1));
}

constexpr Operator kOperators[] = {
    {"Gather", 2, gather<Gather>, "axis"},
    {"GatherElements", 2, gather<GatherElements>, "axis"},
    {"GatherND", 2, gather_parts, "batch_dims"},
    {"OneHot", 3, one_hot, "axis"},
    {"ReverseSequence", 2, reverse_sequence, "batch_axis time_axis"},
    {"Scatter", 3, scatter_elements, "axis"},
    {"ScatterElements", 3, scatter_elements, "axis reduction", screen_by<merge_of>},
    {"ScatterND", 3, scatter, "reduction", screen_by<merge_of>},
    {"TensorScatter", 3, tensor_scatter, "axis mode", screen_by<is_circular>},
};

}  // namespace

std::span<const Operator> indexing_operators() { return kOperators; }

}  // namespace sporeling::onnx
