#include "train/sizing.h"

#include "ir/composer.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/movement.h"
#include "ir/ops/recur.h"
#include "ir/ops/resize.h"
#include "ir/ops/shapes.h"
#include "passes/cut.h"
#include "passes/pipeline.h"

namespace sporeling::train {
namespace {

/// Marks the values whose elements some shape or branch waits for.
std::vector<bool> awaited_values(const Graph& graph) {
  std::vector<bool> is_awaited(graph.nodes.size());
  for (size_t value = graph.nodes.size(); value-- > 0;) {
    const Node& node = graph.nodes[value];
    for (size_t i = 0; i < node.operands.size() && node.op.as<ShapeOf>() == nullptr; ++i) {
      if (is_awaited[value] || node.op.decides_shape(i)) is_awaited[node.operands[i]] = true;
    }
  }
  return is_awaited;
}

[[noreturn]] void refuse_open(const Graph& graph) {
  const auto is_open = [](const Node& node) {
    return node.op && (!node.op.is_planned() || !is_static(node.type.shape));
  };
  const auto found = std::ranges::find_if(graph.nodes, is_open);
  fail_at(graph, found != graph.nodes.end() ? found->origin : kNoOrigin,
          Error(Fault::kUnsupported, "training cannot pass a loop, or a branch or a shape that depends on the data"));
}

Graph specialized(const Graph& graph, std::span<const Variable> variables, std::span<const Shape> shapes) {
  std::vector<Argument> arguments;
  for (size_t i = 0; i < shapes.size(); ++i)
    arguments.push_back({{graph[graph.inputs[i].value].type.dtype, shapes[i]}});
  for (const Variable& variable : variables) arguments.push_back({variable.initial.type()});
  while (true) {
    Graph sized = specialize(graph, arguments);
    if (is_whole(sized)) return sized;
    const std::vector<bool> is_awaited = awaited_values(sized);
    bool has_pinned = false;
    for (size_t i = shapes.size(); i < arguments.size(); ++i) {
      if (!is_awaited[sized.inputs[i].value]) continue;
      arguments[i].value = std::make_shared<Constant>(variables[i - shapes.size()].initial);
      has_pinned = true;
    }
    if (!has_pinned) refuse_open(sized);
  }
}

/// Copies a static graph for another batch, following that axis from the inputs.
class Rebatcher {
 public:
  Rebatcher(const Graph& source, int64_t from, int64_t to)
      : source_(source),
        from_(from),
        to_(to),
        builder_(Builder::Sizes::kFinal, source.origins),
        c_(builder_),
        copies_(source.nodes.size()) {}

  Graph copy(size_t batched_inputs) && {
    for (const Port& input : source_.inputs) {
      TensorType type = source_[input.value].type;
      if (builder_.graph().inputs.size() < batched_inputs) type.shape[0] = to_;
      copies_[input.value] = builder_.input(input.name, type);
    }
    for (size_t value = 0; value < copies_.size(); ++value) {
      const Node& node = source_.nodes[value];
      builder_.set_origin(node.origin);
      try {
        if (node.op || node.is_constant())
          copies_[value] = node.is_constant() ? builder_.constant(node.value) : copy(node);
      } catch (const Error& error) {
        fail_at(source_, node.origin, error);
      }
    }
    for (const Port& output : source_.outputs) builder_.output(output.name, copies_[output.value]);
    return prune(std::move(builder_).finish());
  }

 private:
  /// The axis of a value that has changed, or -1.
  int batch_axis(ValueId value) const {
    const Shape& old = source_[value].type.shape;
    const auto* found = std::ranges::mismatch(old, builder_[copies_[value]].type.shape).in1;
    return found == old.end() ? -1 : static_cast<int>(found - old.begin());
  }

  Shape scaled(Shape shape, int axis) const {
    shape[axis] = shape[axis] * to_ / from_;
    return shape;
  }

  /// An axis that has the batch's extent, near where the batch was, or else the one that it has been merged into.
  int axis_after_reshape(const Shape& old, int axis, const Shape& shape) const {
    const int64_t outer = element_count(old.slice(0, axis));
    const auto before = [&](int each) { return element_count(shape.slice(0, each)); };
    for (int each = 0; each < shape.rank(); ++each) {
      if (shape[each] == from_ && before(each) >= outer && before(each) <= outer * old[axis] / from_) return each;
    }
    int merged = 0;
    while (merged + 1 < shape.rank() && before(merged + 1) < outer + (shape.rank() < old.rank() ? 0 : 1) && outer > 1)
      ++merged;
    return merged;
  }

  ValueId copy(const Node& node) {
    std::vector<ValueId> operands = node.operands;
    for (ValueId& operand : operands) operand = copies_[operand];
    const auto batched = std::ranges::find_if(node.operands, [&](ValueId each) { return batch_axis(each) >= 0; });
    if (batched == node.operands.end()) return builder_.add(node.op, operands);
    const int axis = batch_axis(*batched);
    const Shape& old = source_[*batched].type.shape;
    const Shape& shape = node.type.shape;
    const auto spread = [&](size_t operand, int along) {
      if (batch_axis(node.operands[operand]) < 0)
        operands[operand] =
            c_.broadcast(operands[operand], c_.integers(scaled(builder_.type(operands[operand]).shape, along)));
    };
    if ((node.op.as<Reshape>() != nullptr ||
         (node.op.as<Squeeze>() != nullptr && node.op.as<Squeeze>()->axes.contains(axis))) &&
        !shape.empty())
      return c_.reshape(operands[0], c_.integers(scaled(shape, axis_after_reshape(old, axis, shape))));
    if (node.op.as<Broadcast>() != nullptr) operands[1] = c_.integers(scaled(shape, axis + shape.rank() - old.rank()));
    if (node.op.as<Resize>() != nullptr && c_.dtype(operands[1]) == DType::kI64)
      operands[1] = c_.integers(scaled(shape, axis));
    if (const auto* concat = node.op.as<Concat>(); concat != nullptr && concat->axis != axis) {
      for (size_t i = 0; i < operands.size(); ++i) spread(i, axis);
    }
    if (const auto* recur = node.op.as<Recur>(); recur != nullptr && axis == 1) {
      spread(2, 0);
      if (recur->cell == Recur::Cell::kLstm) spread(3, 0);
    }
    return builder_.add(node.op, operands);
  }

  const Graph& source_;
  int64_t from_;
  int64_t to_;
  Builder builder_;
  Composer c_;
  std::vector<ValueId> copies_;
};

}  // namespace

std::optional<size_t> Sized::variable_behind(ValueId value) const {
  while (only_relabels(graph[value].op) || graph[value].op.as<Cast>() != nullptr) value = graph[value].operands[0];
  // A specialised graph's inputs come first.
  const auto position = static_cast<size_t>(value);
  return position >= first_variable && position < graph.inputs.size() ? std::optional(position - first_variable)
                                                                      : std::nullopt;
}

Sized size_graph(const Graph& graph, std::span<const Variable> variables, std::span<const Shape> shapes,
                 bool rebatches) {
  const std::optional<int64_t> fixed = rebatches ? fixed_batch(graph) : std::nullopt;
  if (!fixed || *fixed == shapes[0][0]) return {specialized(graph, variables, shapes), shapes.size()};
  std::vector<Shape> declared(shapes.begin(), shapes.end());
  for (Shape& shape : declared) shape[0] = *fixed;
  const Graph sized = specialized(graph, variables, declared);
  return {Rebatcher(sized, *fixed, shapes[0][0]).copy(shapes.size()), shapes.size()};
}

Graph with_variable_inputs(Graph graph, std::span<const ValueId> outputs) {
  graph = expose_variables(std::move(graph));
  graph.outputs.clear();
  for (const ValueId value : outputs) graph.outputs.push_back({"", value});
  return graph;
}

std::optional<int64_t> fixed_batch(const Graph& graph) {
  const TensorType& type = graph[graph.inputs[0].value].type;
  return type.shape.empty() || type.shape[0] <= 0 ? std::nullopt : std::optional(type.shape[0]);
}

}  // namespace sporeling::train
