#include <algorithm>

#include "gpu/lower/formula.h"
#include "gpu/lower/product.h"
#include "gpu/lower/rows.h"
#include "gpu/lower/rules.h"
#include "gpu_sources.h"
#include "ir/ops/products.h"

namespace sporeling::gpu {
namespace {

/// With all the result's leading axes.
Shape queries_of(const Graph& graph, const Node& node) {
  Shape shape = node.type.shape;
  std::copy_n(graph[node.operands[0]].type.shape.end() - 2, 2, shape.end() - 2);
  return shape;
}

Shape scores_of(const Graph& graph, const Node& node) {
  Shape shape = queries_of(graph, node);
  shape.back() = graph[node.operands[1]].type.shape.back();
  return shape;
}

/// The scores are stored, and never as halves, which they may outgrow before they are scaled.
void lower_attention(DeviceLowering& lowering, ValueId value) {
  const Node& node = lowering[value];
  const View queries = lowering.view(node.operands[0]).broadcast_to(queries_of(lowering.graph(), node));
  const Shape shape = scores_of(lowering.graph(), node);
  const Dims order = Dims::iota(shape.rank());
  const int64_t rows = shape[shape.rank() - 2];
  const Shape batch = shape.slice(0, shape.rank() - 2);
  const int64_t parts = element_count(batch);

  const View scores = lowering.allocate_exact({DType::kF32, shape}, order);
  Product first(lowering, parts, rows, queries.shape.back(), shape.back());
  first.take_right(lowering.view(node.operands[1]), batch);
  lowering.launch(first.take_left(queries).store_to(scores), "attention " + first.name(), first.flops());

  const View shares = lowering.allocate({DType::kF32, shape}, order);
  Call call = row_call(lowering, source::softmax, scores);
  call.define("LOGARITHM", 0).define("NAN_AS_ZERO", node.op.as<Attention>()->nan_as_zero ? 1 : 0);
  call.define("SCALED", 1).table("scale", lowering.view(node.operands[3]).broadcast_to(shape));
  if (node.operands.size() == 5)
    call.define("MASKED", 1).table("mask", lowering.view(node.operands[4]).broadcast_to(shape));
  lowering.launch(call.store_to(shares), concat("attention softmax ", shape));

  Product second(lowering, parts, rows, shape.back(), node.type.shape.back());
  second.take_right(lowering.view(node.operands[2]), batch);
  Formula::after(lowering, value)
      .launch(second.take_left(shares), Axes::split(order, 1), "attention " + second.name(), second.flops());
}

bool is_attention(const Graph& graph, const Node& node) {
  if (node.op.as<Attention>() == nullptr || !gives_floats(node)) return false;
  const Shape scores = scores_of(graph, node);
  // A mask could also add rows or columns.
  const bool has_own_size =
      node.operands.size() < 5 || broadcast_shapes(scores, graph[node.operands[4]].type.shape) == scores;
  return has_own_size && volume_of(scores) <= kMostElements;
}

}  // namespace

const Rule kAttention = {is_attention, lower_attention, true};

}  // namespace sporeling::gpu
