#include "formats/layers.h"
#include "formats/ms/operator_table.h"
#include "ir/ops/gather.h"
#include "ir/ops/ordering.h"
#include "ir/ops/reductions.h"

namespace sporeling::ms {
namespace {

ValueId to_dense(Call& call) {
  return sparse_to_dense(call, call.indices(0), call.index_list(1), call.input(2), call.input(3));
}

/// Gives the indices, the values, whether each row was empty, and where each old entry has gone.
ValueId fill_empty_rows(Call& call) {
  const ValueId indices = call.cast(call.input(0, 2), DType::kI64);
  const ValueId rows = call.at(indices, 1, 0);
  const ValueId all = call.filled(call.pick(call.index_list(2), Dims{0}), DType::kBool, 1);
  const ValueId is_empty = call.emit(ScatterElements{}, {all, rows, call.filled(call.shape_of(rows), DType::kBool, 0)});
  const ValueId empties = call.true_positions(is_empty);
  const ValueId joined =
      call.concatenate({indices, call.fitted(call.unsqueeze(empties, {1}), 1, call.extent(indices, 1))}, 0);
  const ValueId values =
      call.join({call.input(1, 1), call.broadcast(call.as_scalar(call.input(3)), call.shape_of(empties))});
  const ValueId order = call.emit(Sort{}, {call.slice(joined, 1, 0, 1), call.extent(joined, 0)});
  const ValueId places = call.emit(ScatterElements{}, {order, order, call.iota(call.extent(order, 0))});
  return call.set_outputs(
      std::array{call.as_indices(call.gather(joined, order)), call.gather(values, order), is_empty,
                 call.as_indices(call.slice_between(places, 0, call.integers({0}), call.extent(indices, 0)))});
}

ValueId sparse_reshape(Call& call) {
  const auto strides_of = [&](ValueId shape) {
    return call.emit(RunningSum{.exclusive = true, .reverse = true, .multiplies = true}, {shape});
  };
  const auto product_of = [&](ValueId list) { return call.reduce(ReduceKind::kProduct, list, {0}); };
  const ValueId before = call.index_list(1);
  const ValueId given = call.index_list(2);
  const ValueId rest = call.div(product_of(before), call.unary(UnaryKind::kAbs, product_of(given)));
  const ValueId after = call.select(call.less(given, call.integer(0)), rest, given);
  const ValueId flat = call.reduce(ReduceKind::kSum, call.mul(call.indices(0), strides_of(before)), {1});
  call.set_output(1, call.as_indices(after));
  return call.as_indices(call.binary(BinaryKind::kMod, call.div(flat, strides_of(after)), after));
}

ValueId sparse_segment_sum(Call& call) {
  const ValueId ids = call.index_list(2);
  const ValueId count = call.shifted(call.reduce(ReduceKind::kMax, call.join({ids, call.integers({-1})}), {0}), 1);
  return reduce_segments(call, ReduceKind::kSum, call.gather(call.input(0), call.index_list(1)), ids, count);
}

/// Gives where each range begins and the last ends, and then their values.
ValueId ragged_range(Call& call) {
  const ValueId spans = call.flat(call.widened(call.sub(call.input(1), call.input(0))));
  const ValueId exact = call.unary(UnaryKind::kCeil, call.div(spans, call.cast(call.input(2), call.dtype(spans))));
  const ValueId counts = call.max(call.cast(exact, DType::kI64), call.integer(0));
  const ValueId from_zero = call.join({call.integers({0}), counts});
  const ValueId steps = call.iota(call.reduce(ReduceKind::kMax, from_zero, {0}));
  const auto column = [&](ValueId x) { return call.unsqueeze(call.broadcast(x, call.shape_of(counts)), {1}); };
  const ValueId grid =
      call.add(column(call.input(0)), call.mul(column(call.input(2)), call.cast(steps, call.dtype(call.input(2)))));
  call.set_output(1, call.gather(call.flat(grid), call.true_positions(call.flat(call.less(steps, column(counts))))));
  return call.as_indices(call.emit(RunningSum{}, {from_zero}));
}

constexpr Operator kOperators[] = {
    {"RaggedRange", ragged_range, "", Trait::kNone, 2},
    {"SparseFillEmptyRows", fill_empty_rows, "", Trait::kNone, 4},
    {"SparseReshape", sparse_reshape, "", Trait::kNone, 2},
    {"SparseSegmentSum", sparse_segment_sum},
    {"SparseToDense", to_dense},
};

}  // namespace

std::span<const Operator> sparse_operators() { return kOperators; }

}  // namespace sporeling::ms
