#include <cmath>

#include "formats/layers.h"
#include "formats/ms/operator_table.h"
#include "formats/ms/operators/promotion.h"
#include "ir/ops/gather.h"
#include "ir/ops/training.h"

namespace sporeling::ms {
namespace {

/// Indices in their own type, if that is one that the primitives take.
ValueId positions(const Call& call, size_t index) {
  return call.dtype(call.input(index)) == DType::kI32 ? call.input(index) : call.indices(index);
}

int axis_in(const Call& call, size_t index) {
  return checked_axis(call.known_integer(call.input(index)), call.rank(call.input(0)));
}

ValueId gather(Call& call) {
  return gather_in_batches(call, call.input(0), positions(call, 1), axis_in(call, 2),
                           call.options().integer("batch_dims"));
}

ValueId gather_elements(Call& call) {
  return call.emit(GatherElements{axis_in(call, 1)}, {call.input(0), positions(call, 2)});
}
ValueId gather_parts(Call& call) { return call.emit(GatherParts{}, {call.input(0), positions(call, 1)}); }

/// The tables are joined, and the last input picks rows. Upstream scales a row so that its sum is "max_norm".
ValueId embedding_lookup(Call& call) {
  std::vector<ValueId> tables = call.inputs_from(0);
  tables.pop_back();
  require(!tables.empty(), "it has no table");
  const ValueId table = tables.size() == 1 ? tables[0] : call.concatenate(tables, 0);
  const ValueId ids = positions(call, tables.size());
  const ValueId rows = call.gather(table, ids);
  if (!call.options().flag("max_norm")) return rows;
  const ValueId sums = call.reduce(ReduceKind::kSum, rows, axis_range(call.rank(ids), call.rank(rows)));
  const ValueId scaled = call.mul(rows, call.div(call.scalar_like(sums, call.options().real("max_norm")), sums));
  return call.select(call.equal(sums, call.scalar_like(sums, 0)), rows, scaled);
}

ValueId scatter_into_zeros(Call& call) {
  const ValueId zeros = call.filled(call.index_list(2), call.dtype(call.input(1)), 0);
  return call.emit(Scatter{ReduceKind::kSum}, {zeros, call.indices(0), call.input(1)});
}

ValueId scatter_update(Call& call) { return call.emit(Scatter{}, {call.input(0), call.indices(1), call.input(2)}); }
ValueId scatter_add(Call& call) {
  return call.emit(Scatter{ReduceKind::kSum}, {call.input(0), call.indices(1), call.input(2)});
}

ValueId segment_sum(Call& call) {
  return reduce_segments(call, ReduceKind::kSum, call.input(0), call.indices(1), call.index_list(2));
}

/// With three inputs, the last holds the off and the on value, and an index may count from the end.
ValueId one_hot(Call& call) {
  ValueId indices = call.indices(0);
  const ValueId depth = call.as_scalar(call.indices(1));
  const bool is_paired = !call.has_input(3);
  if (is_paired) indices = call.select(call.less(indices, call.integer(0)), call.add(indices, depth), indices);
  return call.select(is_hot(call, indices, depth, call.axis(call.rank(indices) + 1)),
                     is_paired ? call.at(call.flat(call.input(2)), 0, 1) : call.as_scalar(call.input(2)),
                     is_paired ? call.at(call.flat(call.input(2)), 0, 0) : call.as_scalar(call.input(3)));
}

ValueId where(Call& call) {
  if (call.input_count() == 1) return call.as_indices(nonzero_indices(call, call.input(0)));
  const auto [a, b] = promoted(call, call.input(1), call.input(2));
  return call.select(call.cast(call.input(0), DType::kBool), a, b);
}

ValueId non_zero(Call& call) { return call.as_indices(call.transpose(nonzero_indices(call, call.input(0)), {1, 0})); }

ValueId unique(Call& call) {
  const ValueId x = call.flat(call.input(0));
  const Distinct distinct = distinct_rows(call, call.unsqueeze(x, {1}), false);
  call.set_output(1, call.as_indices(distinct.inverse));
  return call.gather(x, distinct.first_positions);
}

ValueId top_k(Call& call) {
  const ValueId x = call.input(0);
  // Before release 1.8 it had no axis to choose, and a default of zero is left out of the file.
  const bool is_older = call.dialect().release > 0 && call.dialect().release < 108 && !call.options().has("axis");
  const int axis = is_older ? checked_axis(-1, call.rank(x)) : call.axis(call.rank(x));
  const Ranking top = top_elements(call, x, axis, call.index_list(1), true);
  call.set_output(1, call.as_indices(top.positions));
  return top.values;
}

ValueId invert_permutation(Call& call) {
  const ValueId order = call.index_list(0);
  return call.as_indices(call.emit(ScatterElements{}, {order, order, call.iota(call.extent(order, 0))}));
}

ValueId reverse_sequence(Call& call) {
  const int rank = call.rank(call.input(0));
  return reverse_sequences(call, call.input(0), call.indices(1), call.axis(rank, "seq_dim"),
                           call.axis(rank, "batch_dim"));
}

template <bool kIsUpper>
ValueId triangle(Call& call) {
  const ValueId x = call.input(0);
  const int rows = checked_axis(-2, call.rank(x));
  const ValueId diagonal =
      call.has_input(1) ? call.add(call.positions(x, rows), call.as_scalar(call.indices(1))) : call.positions(x, rows);
  const ValueId columns = call.positions(x, rows + 1);
  return call.select(kIsUpper ? call.at_most(diagonal, columns) : call.at_most(columns, diagonal), x,
                     call.scalar_like(x, 0));
}

ValueId custom(Call& call) {
  const std::string_view type = call.options().text("type");
  require_support(is_builtin_custom(type), "the custom operator '", type, "' is not supported");
  const ValueId x = call.input(0);
  if (type == "Gradient") return call.emit(GradientOf{}, {x, call.input(1)});
  if (type == "MaskedFill") return call.select(call.input(1), call.cast(call.input(2), call.dtype(x)), x);
  if (type == "TensorScatterMax") return call.emit(Scatter{ReduceKind::kMax}, {x, call.indices(1), call.input(2)});
  return call.equal(call.unary(UnaryKind::kAbs, x), call.scalar_like(x, INFINITY));
}

constexpr Operator kOperators[] = {
    {"Custom", custom, "type:s attr:-"},
    {"EmbeddingLookupFusion", embedding_lookup, "max_norm:f"},
    {"Gather", gather, "", Trait::kMoves},
    {"GatherD", gather_elements, "", Trait::kMoves},
    {"GatherNd", gather_parts, "", Trait::kMoves},
    {"InvertPermutation", invert_permutation},
    {"NonZero", non_zero},
    {"OneHot", one_hot, "axis:l"},
    {"ReverseSequence", reverse_sequence, "seq_dim:l batch_dim:l", Trait::kMoves},
    {"ScatterNd", scatter_into_zeros},
    {"ScatterNdUpdate", scatter_update},
    {"TensorScatterAdd", scatter_add},
    {"TopKFusion", top_k, "sorted:b=1 axis:l largest:l", Trait::kNone, 2},
    {"Tril", triangle<false>},
    {"Triu", triangle<true>},
    {"Unique", unique, "", Trait::kNone, 2},
    {"UnsortedSegmentSum", segment_sum},
    {"Where", where},
};

}  // namespace

std::span<const Operator> indexing_operators() { return kOperators; }

}  // namespace sporeling::ms
