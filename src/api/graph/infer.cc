#include "api/graph/infer.h"

#include <algorithm>

#include "api/graph/operators.h"
#include "formats/nesting.h"
#include "ir/composer.h"
#include "ir/elements.h"
#include "passes/pipeline.h"

namespace sporeling::api::graph {
namespace {

using Kind = NodeObject::Kind;

/// Enough for any list of extents or bounds.
constexpr int64_t kFewElements = 64;

/// What holds for a value that may be either.
Abstract either(const Abstract& a, const Abstract& b) {
  require(!(a.items || b.items) || (a.type.form != Form::kTensor && b.type.form != Form::kTensor),
          "only one of its branches gives a tuple");
  if (!a.items || !b.items) return {sporeling::either(a.type, b.type)};
  require(a.items->size() == b.items->size(), "its branches have ", a.items->size(), " and ", b.items->size(),
          " outputs");
  std::vector<Abstract> items(a.items->size());
  for (size_t i = 0; i < items.size(); ++i) items[i] = either((*a.items)[i], (*b.items)[i]);
  return {.items = std::move(items)};
}

ms::TensorId stand_in(Draft& draft, const Abstract& known) {
  if (!known.items) return known.elements ? draft.model.add_constant(*known.elements) : draft.add_input("", known.type);
  std::vector<ms::TensorId> items;
  for (const Abstract& item : *known.items) items.push_back(stand_in(draft, item));
  return draft.add(0, "MakeTuple", std::move(items));
}

bool has_halves(const Abstract& known) {
  return known.items ? std::ranges::any_of(*known.items, has_halves) : is_half(known.type.dtype);
}

/// Halves are computed as float32, which the caller is not to see. Of two operands, the wider tensor decides.
bool gives_halves(const NodeObject& node) {
  if (node.type == "Cast" || node.recipe || node.inputs.empty()) return false;
  if (node.inputs.size() != 2) return has_halves(node.inputs[0]->abstract);
  const auto is_wide = [](const NodeObject* input) {
    return is_float(input->abstract.type.dtype) && !has_halves(input->abstract) &&
           input->literal.kind != Literal::Kind::kNumber;
  };
  return std::ranges::any_of(node.inputs, has_halves, &NodeObject::abstract) &&
         std::ranges::none_of(node.inputs, is_wide);
}

/// Composes it alone.
Abstract infer_operator(const NodeObject& node) {
  Draft draft;
  std::vector<ms::TensorId> inputs;
  inputs.reserve(node.inputs.size());
  for (const NodeObject* input : node.inputs)
    inputs.push_back(input->kind == Kind::kConstant ? draft.add_constant(input->literal)
                                                    : stand_in(draft, input->abstract));
  const Draft::Results results = draft.add_operator(0, node, inputs);
  Graph graph = draft.finish(results.count > 0 ? draft.add(0, "MakeTuple", results.items) : results.whole);
  std::vector<Shape> shapes;
  for (const TensorType& type : types_of(graph, graph.inputs)) shapes.push_back(type.shape);
  if (std::ranges::all_of(shapes, is_static)) graph = specialize(graph, shapes);

  std::vector<Abstract> items;
  for (const Port& output : graph.outputs) {
    const Node& made = graph[output.value];
    Abstract& item = items.emplace_back(made.is_constant() ? abstract_of(made.value->tensor()) : Abstract{made.type});
    if (gives_halves(node) && item.type.dtype == DType::kF32) item.type.dtype = DType::kF16;
  }
  if (results.count == 0) return items.at(0);
  items.resize(results.count);
  return {.items = std::move(items)};
}

}  // namespace

Abstract abstract_of(const Tensor& elements) {
  return {elements.type(), elements.count() <= kFewElements ? std::optional(elements.clone()) : std::nullopt};
}

Abstract infer(const NodeObject& node) {
  const auto output_of = [&](size_t graph) -> const Abstract& {
    return node.graphs[graph]->required_output().abstract;
  };
  if (node.kind == Kind::kCall) return either(output_of(0), output_of(0));
  if (node.kind == Kind::kSwitch) return either(output_of(0), output_of(1));
  if (node.kind == Kind::kWhile) return either(output_of(1), output_of(1));
  if (node.packs()) {
    std::vector<Abstract> items;
    items.reserve(node.inputs.size());
    for (const NodeObject* input : node.inputs) items.push_back(input->abstract);
    return {.items = std::move(items)};
  }
  if (node.type == "TupleGetItem" && node.inputs.size() == 2) {
    const std::optional<std::vector<Abstract>>& items = node.inputs[0]->abstract.items;
    const std::optional<Tensor>& index = node.inputs[1]->abstract.elements;
    if (items && index && index->count() == 1)
      return (*items)[checked_axis(load<int64_t>(*index, 0), static_cast<int>(items->size()))];
  }
  return infer_operator(node);
}

void infer_quietly(NodeObject& node) {
  if (node.is_declared) return;
  try {
    node.abstract = infer(node);
  } catch (const std::runtime_error&) {
    node.abstract = {};
  }
}

}  // namespace sporeling::api::graph
