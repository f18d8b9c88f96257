#include <algorithm>

#include "base/integers.h"
#include "ir/elements.h"
#include "ir/ops/products.h"
#include "runtime/lower/lower.h"
#include "runtime/split.h"

// Products whose right sides differ along the leading axes, and so are packed as they are needed: MatMul and Attention.

namespace sporeling {
namespace {

using kernels::Range;

/// A matrix for each index of a result's leading axes.
class Stack {
 public:
  Stack() = default;
  Stack(const View& view, const Shape& result) : address_(view.address), leading_(result.slice(0, result.rank() - 2)) {
    const Dims strides = broadcast_strides(view.shape, view.strides, result.rank());
    leading_strides_ = strides.slice(0, leading_.rank());
    row_step_ = strides[leading_.rank()];
  }

  Address address() const { return address_; }
  int64_t count() const { return element_count(leading_); }
  /// The rows from `row` on.
  template <typename Rows = kernels::ConstRows>
  Rows at(const Frame& frame, int64_t index, int64_t row = 0) const {
    if (!address_) return {};
    return {frame.floats(address_) + offset_at(index, leading_, leading_strides_) + row * row_step_, row_step_};
  }

 private:
  Address address_;
  Shape leading_;
  Dims leading_strides_;
  int64_t row_step_ = 0;
};

Layout with_dense_rows(int rank) { return Layout::loose(Dims::iota(rank)); }

Packing packing_of(const Lowering& lowering, const View& view, bool is_transposed) {
  const int depth = view.rank() - (is_transposed ? 1 : 2);
  const int across = view.rank() - (is_transposed ? 2 : 1);
  return Packing::of_matrix(lowering.kernels(), view.shape[depth], view.shape[across], view.strides[depth],
                            view.strides[across]);
}

/// Shares out the rows of all the matrices, and calls `body(index, rows, scratch)` for each matrix that a part has.
template <typename Body>
void split_stack(const Frame& frame, double work, int64_t count, int64_t height, const Body& body) {
  const Grid grid = {.extent = {count * height, 1}, .work = work, .least_piece = {height, 1}};
  split(frame.team, grid, [&](Range part, Range, int member) {
    for (int64_t index = part.begin / height; index * height < part.end; ++index) {
      const int64_t top = index * height;
      body(index, Range{std::max(part.begin, top) - top, std::min(part.end - top, height)}, frame.scratch(member));
    }
  });
}

void multiply(const Packing& packing, kernels::ConstRows a, const float* packed, kernels::Rows c, int64_t rows) {
  packing.kernels->multiply({{a.data, a.step, packing.depth()}, packed, c, {rows, packing.panels.columns}});
}

/// The mask, unless it is absent or all zeros.
Stack read_mask(Lowering& lowering, const Node& node, int64_t keys) {
  if (node.operands.size() < 5) return {};
  if (const Node& mask = lowering[node.operands[4]]; mask.is_constant()) {
    const Tensor tensor = mask.value->tensor();
    const auto elements = tensor.elements<const float>();
    if (std::all_of(elements.begin(), elements.end(), [](float x) { return x == 0; })) return {};
  }
  const View mask = lowering.view(node.operands[4]);
  const View rows = mask.broadcast_to(broadcast_shapes(mask.shape, {keys}));
  return {lowering.read(rows, with_dense_rows(rows.rank())), node.type.shape};
}

}  // namespace

bool lower_batched_product(Lowering& lowering, ValueId value) {
  const Node& node = lowering[value];
  const auto* product = node.op.as<MatMul>();
  if (product == nullptr) return false;
  const Shape& shape = node.type.shape;
  const Stack a(lowering.read(node.operands[0], with_dense_rows(lowering.shape(node.operands[0]).rank())), shape);
  const Stack b(lowering.view(node.operands[1]), shape);
  const Stack c(lowering.write(value, with_dense_rows(shape.rank())), shape);
  const Packing packing = packing_of(lowering, lowering.view(node.operands[1]), product->transpose_b);
  const double flops = lowering.flops(value);
  const int64_t height = shape[shape.rank() - 2];
  lowering.emit({concat("products ", c.count(), " of ", height, "x", packing.depth(), "x", shape.back()),
                 {a.address(), b.address(), c.address()},
                 flops,
                 packing.floats()},
                [=](const Frame& frame) {
                  split_stack(frame, flops / 2, c.count(), height, [&](int64_t index, Range rows, float* packed) {
                    packing.pack(b.at(frame, index).data, packed);
                    multiply(packing, a.at(frame, index, rows.begin), packed,
                             c.at<kernels::Rows>(frame, index, rows.begin), rows.size());
                  });
                });
  return true;
}

bool lower_attention(Lowering& lowering, ValueId value) {
  const Node& node = lowering[value];
  const auto* attention = node.op.as<Attention>();
  if (attention == nullptr || !lowering[node.operands[3]].is_constant()) return false;
  const Shape& shape = node.type.shape;
  const Shape& query_shape = lowering.shape(node.operands[0]);
  const Packing key_packing = packing_of(lowering, lowering.view(node.operands[1]), false);
  const Packing value_packing = packing_of(lowering, lowering.view(node.operands[2]), false);
  const int64_t height = shape[shape.rank() - 2];
  const int64_t length = key_packing.panels.columns;
  if (length != value_packing.depth()) return false;

  const Stack queries(lowering.read(node.operands[0], with_dense_rows(query_shape.rank())), shape);
  const Stack keys(lowering.view(node.operands[1]), shape);
  const Stack values(lowering.view(node.operands[2]), shape);
  const Stack mask = read_mask(lowering, node, length);
  const Stack result(lowering.write(value, with_dense_rows(shape.rank())), shape);
  const auto scale = static_cast<float>(load<double>(lowering[node.operands[3]].value->tensor(), 0));

  // The scores of a block of queries stay in the cache from the first product, through the softmax, to the second.
  constexpr int64_t kBlockRows = 24;
  const int64_t values_at = round_up(key_packing.floats(), kernels::kLineFloats);
  const int64_t scores_at = values_at + round_up(value_packing.floats(), kernels::kLineFloats);
  const int64_t score_step = round_up(length, kernels::kLineFloats);
  const double flops = lowering.flops(value);
  StepNeeds needs = {concat("attention ", result.count(), " of ", height, "x", length, "x", shape.back()),
                     {queries.address(), keys.address(), values.address(), mask.address(), result.address()},
                     flops,
                     scores_at + kBlockRows * score_step};
  lowering.emit(
      std::move(needs), [=, &kernels = lowering.kernels(), nan_as_zero = attention->nan_as_zero](const Frame& frame) {
        split_stack(frame, flops / 2, result.count(), height, [&](int64_t index, Range rows, float* scratch) {
          key_packing.pack(keys.at(frame, index).data, scratch);
          value_packing.pack(values.at(frame, index).data, scratch + values_at);
          const kernels::Rows scores = {scratch + scores_at, score_step};
          for (int64_t row = rows.begin; row < rows.end; row += kBlockRows) {
            const int64_t count = std::min(kBlockRows, rows.end - row);
            multiply(key_packing, queries.at(frame, index, row), scratch, scores, count);
            kernels.softmax(
                {{scores.data, score_step}, scores, {count, length}, scale, mask.at(frame, index, row), nan_as_zero});
            multiply(value_packing, {scores.data, score_step}, scratch + values_at,
                     result.at<kernels::Rows>(frame, index, row), count);
          }
        });
      });
  return true;
}

}  // namespace sporeling
