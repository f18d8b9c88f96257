#include "passes/pipeline.h"

#include "passes/rewrite.h"
#include "passes/rules.h"

namespace sporeling {

Graph optimize(const Graph& graph) {
  static constexpr Rule kRules[] = {expand_powers, fuse_swish, fuse_gelu, fuse_layer_norm, fold_affine};
  return Rewriter(graph, kRules).finish();
}

Graph specialize(const Graph& graph, std::span<const Shape> shapes) { return Rewriter(graph, {}, &shapes).finish(); }

Graph specialize_and_optimize(const Graph& graph, std::span<const Shape> shapes) {
  static constexpr Rule kRules[] = {fold_padding, fuse_attention};
  return Rewriter(graph, kRules, &shapes).finish();
}

}  // namespace sporeling
