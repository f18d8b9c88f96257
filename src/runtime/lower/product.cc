#include "runtime/lower/product.h"

#include "ir/ops/products.h"
#include "runtime/lower/lower.h"
#include "runtime/split.h"

namespace sporeling {

void emit_product(Lowering& lowering, ValueId value, const View& rows, const PackedWeights& weights,
                  const Fusion& fusion, const Layout& layout) {
  const Packing& packing = weights.packing;
  const Matrix a(rows);
  const Matrix c(lowering.write(fusion.result(), layout));

  const double row_work = static_cast<double>(packing.floats());
  const Grid grid = {.extent = {rows.shape[0], packing.panels.count()},
                     .work = (static_cast<double>(rows.shape[0]) + kRowsPerWeightFetch) * row_work,
                     .extra_rows = kRowsPerWeightFetch,
                     .extra_columns = kColumnsPerInputFetch / static_cast<double>(packing.panels.width),
                     .least_piece = {96, packing.is_reduced ? INT64_MAX : 1}};
  StepNeeds needs = {concat("product ", rows.shape[0], "x", rows.shape[1], "x", packing.panels.columns),
                     {a.address, weights.address, c.address},
                     lowering.flops(value),
                     packing.scratch_floats()};
  fusion.describe(needs);
  if (packing.depth() <= kernels::Product::kUnbrokenDepth) fusion.offer_residual(needs, c);
  lowering.emit(std::move(needs), [=, b = weights.address](const Frame& frame) {
    split(frame.team, grid, [&](kernels::Range part, kernels::Range panels, int member) {
      const kernels::Range columns = packing.panels.columns_of(panels);
      packing.multiply({.a = {frame.read(a)[part.begin], a.step, packing.depth()},
                        .c = {frame.write(c)[part.begin] + columns.begin, c.step},
                        .extent = {part.size(), columns.size()},
                        .epilogue = fusion.in(frame).at(part.begin, columns.begin)},
                       frame.floats(b), 0, columns.begin, frame.scratch(member));
    });
  });
}

bool lower_product(Lowering& lowering, ValueId value) {
  const Node& node = lowering[value];
  if (node.op.as<MatMul>() == nullptr) return false;
  const std::optional<Packing> packing = Packing::of_weights(lowering.kernels(), lowering.graph(), node);
  if (!packing) return false;
  const auto as_matrix = [](int rank) { return Layout{Dims::iota(rank - 1), {rank - 1}}; };
  const int rank = node.type.shape.rank();
  const View rows = lowering.read(node.operands[0], as_matrix(lowering.shape(node.operands[0]).rank()));
  emit_product(lowering, value, rows, lowering.packed(node.operands[1], *packing),
               Fusion(value, rank - 1, as_matrix(rank)).extend(lowering), as_matrix(rank));
  return true;
}

}  // namespace sporeling
