#include "runtime/lower/product.h"

#include <utility>

#include "ir/ops/products.h"
#include "runtime/lower/lower.h"
#include "runtime/quantized_packing.h"
#include "runtime/split.h"

namespace sporeling {
namespace {

Layout as_matrix(int rank) { return {Dims::iota(rank - 1), {rank - 1}}; }

Grid grid_of(const View& rows, const Packing& packing) {
  const double row_work = static_cast<double>(packing.depth() * packing.panels.padded_columns()) *
                          (packing.takes_bytes() ? kWorkPerByteProduct : 1);
  return {.extent = {rows.shape[0], packing.panels.count()},
          .work = (static_cast<double>(rows.shape[0]) + kRowsPerWeightFetch) * row_work,
          .extra_rows = kRowsPerWeightFetch,
          .extra_columns = kColumnsPerInputFetch / static_cast<double>(packing.panels.width),
          .least_piece = {96, packing.is_reduced                               ? INT64_MAX
                              : packing.narrow.bits != 0 && rows.shape[0] == 1 ? 16
                                                                               : 1}};
}

std::string name_of(const View& rows, const Packing& packing) {
  return concat(packing.takes_bytes() ? "int8 " : "", "product ", rows.shape[0], "x", rows.shape[1], "x",
                packing.panels.columns, packing.remark());
}

}  // namespace

void emit_product(Lowering& lowering, ValueId value, const View& rows, const PackedWeights& weights,
                  const Fusion& fusion, const Layout& layout) {
  const Packing& packing = weights.packing;
  const Matrix a(rows);
  const Matrix c(lowering.write(fusion.result(), layout));

  const Grid grid = grid_of(rows, packing);
  // Narrow weights for one row are never written out as floats.
  const bool streams = packing.narrow.bits != 0 && rows.shape[0] == 1;
  StepNeeds needs = {name_of(rows, packing),
                     {a.address, weights.address, c.address},
                     lowering.flops(value),
                     streams ? 2 * packing.depth() + kernels::kLineFloats : packing.scratch_floats()};
  fusion.describe(needs);
  if (packing.depth() <= kernels::Product::kUnbrokenDepth) fusion.offer_residual(needs, c);
  lowering.emit(std::move(needs), [=, b = weights.address](const Frame& frame) {
    split(frame.team, grid, [&](kernels::Range part, kernels::Range panels, int member) {
      const kernels::Range columns = packing.panels.columns_of(panels);
      kernels::Product product = {.a = {frame.read(a)[part.begin], a.step, packing.depth()},
                                  .c = {frame.write(c)[part.begin] + columns.begin, c.step},
                                  .extent = {part.size(), columns.size()},
                                  .epilogue = fusion.in(frame).at(part.begin, columns.begin)};
      if (!streams) return packing.multiply(product, frame.floats(b), 0, columns.begin, frame.scratch(member));
      product.b = frame.floats(b) + columns.begin * packing.packed_rows();
      packing.kernels->multiply_narrow_row(product, packing.narrow, frame.scratch(member));
    });
  });
}

void emit_product(Lowering& lowering, ValueId value, View rows, const PackedWeights& weights, const ByteFusion& fusion,
                  const Layout& layout) {
  const Packing& packing = weights.packing;
  const int64_t run_length = 4 * packing.packed_rows();
  if (run_length != rows.shape[1]) {
    const View padded =
        lowering.allocate({DType::kU8, {rows.shape[0], run_length}}, {0, 1}).sliced(1, 0, rows.shape[1]);
    lowering.copy(std::exchange(rows, padded), padded);
  }
  const View result = lowering.write(fusion.result(), layout);
  const Matrix a(rows);
  const Matrix c(result);
  StepNeeds needs = {
      name_of(rows, packing), {a.address, weights.address, c.address}, lowering.flops(value), packing.scratch_floats()};
  fusion.describe(needs);
  lowering.emit(std::move(needs), [=, grid = grid_of(rows, packing), lists = ByteLayout(packing), b = weights.address,
                                   size = size_of(result.dtype)](const Frame& frame) {
    const kernels::Requantization requantization = fusion.in(frame);
    split(frame.team, grid, [&](kernels::Range part, kernels::Range panels, int member) {
      const kernels::Range columns = packing.panels.columns_of(panels);
      packing.kernels->dot->multiply(
          {{frame.read_bytes(a)[part.begin], a.step, run_length},
           lists.in(frame.floats(b), 0, columns.begin),
           {frame.bytes(c.address) + (part.begin * c.step + columns.begin) * static_cast<int64_t>(size), c.step,
            part.begin, columns.begin},
           {part.size(), columns.size()}},
          requantization, frame.scratch(member));
    });
  });
}

bool lower_byte_product(Lowering& lowering, ValueId value) {
  const Node& node = lowering[value];
  const std::optional<ByteSource> source =
      node.op.as<MatMul>() != nullptr ? byte_source(lowering.graph(), node.operands[0]) : std::nullopt;
  const std::optional<Packing> packing =
      source ? Packing::of_weights(lowering.kernels(), lowering.graph(), node) : std::nullopt;
  if (!source || !packing || !packing->takes_bytes()) return false;
  const int rank = node.type.shape.rank();
  const View rows = lowering.read(source->bytes, as_matrix(lowering.shape(source->bytes).rank()));
  emit_product(lowering, value, rows, lowering.packed(node.operands[1], *packing),
               ByteFusion(lowering, value, *source, rank - 1, as_matrix(rank)), as_matrix(rank));
  return true;
}

bool lower_product(Lowering& lowering, ValueId value) {
  const Node& node = lowering[value];
  if (node.op.as<MatMul>() == nullptr) return false;
  const std::optional<Packing> packing = Packing::of_weights(lowering.kernels(), lowering.graph(), node);
  if (!packing) return false;
  const int rank = node.type.shape.rank();
  const View rows = lowering.read(node.operands[0], as_matrix(lowering.shape(node.operands[0]).rank()));
  emit_product(lowering, value, rows, lowering.packed(node.operands[1], *packing),
               Fusion(value, rank - 1, as_matrix(rank)).extend(lowering), as_matrix(rank));
  return true;
}

}  // namespace sporeling
