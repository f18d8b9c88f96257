#include "gpu/lower/product.h"

#include <algorithm>

#include "base/integers.h"
#include "gpu/lower/formula.h"
#include "gpu/lower/rules.h"
#include "gpu_sources.h"
#include "ir/ops/products.h"
#include "kernels/copy.h"

namespace sporeling::gpu {
namespace {

/// Neighbouring items of a GPU read neighbouring columns, so its panels are wider than its tiles.
constexpr int64_t kPanelOnGpus = 64;
/// The items that each compute unit of a GPU needs, to hide the time of its loads.
constexpr int64_t kItemsForEachUnit = 512;

struct Tile {
  int64_t rows;
  int64_t vectors;
};

Tile tile_for(const Description& device, int64_t width, int64_t parts, int64_t rows, int64_t columns) {
  const int64_t vectors = ceil_div(columns, width);
  if (device.is_gpu) {
    const bool is_large = parts * (rows / 8) * (vectors / 2) >= kItemsForEachUnit * device.compute_units;
    return rows < 4 ? Tile{1, 1} : is_large ? Tile{8, 2} : Tile{4, 1};
  }
  // A CPU with vectors of 16 has 32 of them, and any other is taken to have 16.
  const bool is_wide = device.vector_floats >= 16 && (vectors % 4 == 0 || vectors > 10);
  return {rows < 3 ? 1 : 6, is_wide ? 4 : 2};
}

int64_t width_of_product(const DeviceLowering& lowering, int64_t columns) {
  // Packed weights are padded, so a part of a vector costs no more than a whole one.
  return columns > 16 ? lowering.width_for(round_up(columns, 16))
                      : lowering.width_for(std::max<int64_t>(columns / 2, 4));
}

void lower_matmul(DeviceLowering& lowering, ValueId value) {
  const Node& node = lowering[value];
  const Node& right = lowering[node.operands[1]];
  const bool is_transposed = node.op.as<MatMul>()->transpose_b;
  const int rank = node.type.shape.rank();
  const int64_t depth = lowering.shape(node.operands[0]).back();
  const int64_t columns = node.type.shape.back();
  const bool is_shared = element_count(right.type.shape) == depth * columns;
  Shape left = node.type.shape;
  left.back() = depth;
  const int64_t parts = is_shared ? 1 : element_count(left.slice(0, rank - 2));

  Product product(lowering, parts, element_count(left) / depth / parts, depth, columns);
  if (is_shared && right.is_constant()) {
    product.pack_right(right.value, is_transposed ? Dims{0, 0, 1, depth} : Dims{0, 0, columns, 1}, true,
                       [&] { return right.value->tensor(); });
  } else {
    const View matrices = lowering.view(node.operands[1]);
    Dims order = Dims::iota(matrices.rank());
    if (is_transposed) std::swap(order[order.rank() - 2], order.back());
    product.take_right(matrices.permuted(order), node.type.shape.slice(0, rank - 2));
  }
  Call& call = product.take_left(lowering.view(node.operands[0]).broadcast_to(left));
  Formula::after(lowering, value).launch(call, Axes::split(Dims::iota(rank), 1), product.name(), product.flops());
}

}  // namespace

const Rule kMatMul = {
    [](const Graph&, const Node& node) { return node.op.as<MatMul>() != nullptr && gives_floats(node); }, lower_matmul,
    true};

Product::Product(DeviceLowering& lowering, int64_t parts, int64_t rows, int64_t depth, int64_t columns, int64_t taps)
    : lowering_(lowering),
      size_{parts, taps, depth, columns},
      rows_(rows),
      call_(source::product, width_of_product(lowering, columns)) {
  const Tile tile = tile_for(lowering.device(), call_.width(), parts, rows, columns);
  tile_columns_ = tile.vectors * call_.width();
  call_.define("ROWS", tile.rows).define("VECTORS", tile.vectors);
  call_.number("rows", rows).number("depth", depth).number("columns", columns);
  const int64_t down = ceil_div(rows, tile.rows);
  const int64_t across = ceil_div(columns, tile_columns_);
  // A CPU goes down the rows first, which keeps one panel in its cache.
  const bool is_gpu = lowering.device().is_gpu;
  call_.define("ROW_AXIS", is_gpu ? 1 : 0).over(is_gpu ? across : down, is_gpu ? down : across, parts);
}

void Product::take_right(const View& matrices, Shape batch) {
  const int rank = matrices.rank();
  View table = lowering_.read(matrices, Layout::loose(Dims::iota(rank)));
  call_.define("WHOLE_PANELS", size_.back() % tile_columns_ == 0 ? 1 : 0).define("HALF_ARITHMETIC", 0);
  call_.number("panel", INT32_MAX).number("panel_step", 0).number("depth_step", table.strides[rank - 2]);
  table.shape[rank - 2] = 1;
  batch.push_back(1);
  batch.push_back(size_.back());
  call_.table("b", table.broadcast_to(batch));
}

void Product::pack_right(const std::shared_ptr<Constant>& source, const Dims& strides, bool may_round,
                         const std::function<Tensor()>& make) {
  const int64_t columns = size_.back();
  const int64_t panel = lowering_.device().is_gpu ? std::min(kPanelOnGpus, round_up(columns, 8)) : tile_columns_;
  const int64_t panel_step = size_[1] * size_[2] * panel;
  const Shape shape = {size_[0], ceil_div(columns, panel) * panel_step};
  const View packed = lowering_.resident(source, concat(size_, strides, panel), shape, may_round, [&] {
    const Tensor given = make();
    Tensor panels = Tensor::zeros({DType::kF32, shape});
    for (int64_t first = 0; first < columns; first += panel) {
      Shape part = size_;
      part.back() = std::min(panel, columns - first);
      kernels::StridedCopy(sizeof(float), part, strides, {shape[1], size_[2] * panel, panel, 1})
          .run(&given.elements<float>()[first * strides.back()], &panels.elements<float>()[first / panel * panel_step]);
    }
    return panels;
  });
  const bool uses_halves = packed.dtype == DType::kF16 && lowering_.has_half_arithmetic();
  call_.define("WHOLE_PANELS", 1).define("HALF_ARITHMETIC", uses_halves ? 1 : 0);
  call_.number("panel", panel).number("panel_step", panel_step).number("depth_step", panel).table("b", packed);
}

Call& Product::take_left(const View& matrices) {
  call_.define("WINDOW", 0).table("a", matrices);
  return choose_loads(matrices.strides.back());
}

Call& Product::with_window(int64_t step) {
  call_.define("WINDOW", 1).step("a_step", step);
  return choose_loads(step);
}

Call& Product::choose_loads(int64_t step) {
  return call_.define("DEEP", lowering_.device().is_gpu && step == 1 && size_[2] % 4 == 0 ? 4 : 1);
}

std::string Product::name() const {
  return concat("product ", size_[0] > 1 ? concat(size_[0], " of ") : "", rows_, "x", size_[1] * size_[2], "x",
                size_[3]);
}

double Product::flops() const { return 2 * static_cast<double>(rows_) * volume_of(size_); }

}  // namespace sporeling::gpu
