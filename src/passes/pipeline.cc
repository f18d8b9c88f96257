#include "passes/pipeline.h"

#include <algorithm>

#include "ir/ops/quantization.h"
#include "passes/rules.h"

namespace sporeling {
namespace {

std::vector<Argument> with_shapes(const Graph& graph, std::span<const Shape> shapes) {
  std::vector<Argument> arguments;
  arguments.reserve(shapes.size());
  for (size_t i = 0; i < shapes.size(); ++i)
    arguments.push_back({{graph[graph.inputs[i].value].type.dtype, shapes[i]}});
  return arguments;
}

bool has_node(const Graph& graph, bool (*is_wanted)(const Node&)) {
  bool found = false;
  for_each_graph(graph, [&](const Graph& each) { found = found || std::ranges::any_of(each.nodes, is_wanted); });
  return found;
}

}  // namespace

Graph optimize(const Graph& graph) {
  static constexpr Rule kRules[] = {settle_modes, expand_powers, fuse_swish, fuse_gelu, fuse_layer_norm, fold_affine};
  if (has_node(graph, [](const Node& node) { return !node.is_constant() && is_half(node.type.dtype); }))
    return Rewriter(widen_halves(graph), kRules).finish();
  return Rewriter(graph, kRules).finish();
}

Graph optimize_to_run(const Graph& graph) {
  static constexpr Rule kRules[] = {settle_bytes, gather_quantized};
  const auto is_quantized = [](const Node& node) {
    return node.op.as<Quantize>() != nullptr || node.op.as<Dequantize>() != nullptr ||
           (node.value && node.value->quantized() != nullptr);
  };
  Graph optimized = optimize(graph);
  return has_node(optimized, is_quantized) ? Rewriter(optimized, kRules).for_any_type().finish() : std::move(optimized);
}

Graph specialize(const Graph& graph, std::span<const Argument> arguments) {
  return Rewriter(graph, {}, arguments).finish();
}

Graph specialize(const Graph& graph, std::span<const Shape> shapes) {
  return specialize(graph, with_shapes(graph, shapes));
}

Graph specialize_and_optimize(const Graph& graph, std::span<const Argument> arguments) {
  static constexpr Rule kRules[] = {fold_padding, fuse_attention};
  Rewriter rewriter(graph, kRules, arguments);
  Graph sized = rewriter.finish();
  if (!rewriter.has_expanded()) return sized;
  return Rewriter(optimize_to_run(sized), kRules, arguments).finish();
}

Graph specialize_and_optimize(const Graph& graph, std::span<const Shape> shapes) {
  return specialize_and_optimize(graph, with_shapes(graph, shapes));
}

}  // namespace sporeling
