
#include "formats/layers.h"
#include "formats/tflite/operator_table.h"
#include "ir/ops/gather.h"

namespace sporeling::tflite {
namespace {

ValueId gather(Call& call) {
  const int axis = checked_axis(call.options().integer("axis"), call.rank(call.input(0)));
  return gather_in_batches(call, call.input(0), call.indices(1), axis, call.options().integer("batch_dims"));
}

ValueId gather_parts(Call& call) { return call.emit(GatherParts{}, {call.input(0), call.indices(1)}); }

ValueId embedding_lookup(Call& call) { return call.gather(call.input(1), call.indices(0)); }

ValueId scatter_parts(Call& call) {
  return call.emit(Scatter{ReduceKind::kSum},
                   {call.filled(call.indices(2), call.dtype(call.input(1)), 0), call.indices(0), call.input(1)});
}

ValueId from_sparse(Call& call) {
  return sparse_to_dense(call, call.indices(0), call.indices(1), call.input(2), call.input(3));
}

ValueId update_slice(Call& call) {
  const ValueId x = call.input(0);
  const ValueId update = call.input(1, call.rank(x));
  const ValueId starts =
      call.max(call.min(call.indices(2), call.sub(call.shape_of(x), call.shape_of(update))), call.integer(0));
  std::vector<ValueId> places;
  places.reserve(call.rank(x));
  for (int axis = 0; axis < call.rank(x); ++axis) {
    places.push_back(
        call.broadcast(call.add(call.positions(update, axis), call.at(starts, 0, axis)), call.shape_of(update)));
  }
  return places.empty() ? update : call.emit(Scatter{}, {x, call.stack(places, call.rank(x)), update});
}

template <ReduceKind kKind>
ValueId by_segment(Call& call) {
  const ValueId x = call.input(0);
  const ValueId ids = call.indices(1);
  const ValueId count =
      call.has_input(2)
          ? call.flat(call.indices(2))
          : call.shifted(call.reduce(ReduceKind::kMax, call.join({call.flat(ids), call.integers({-1})}), {0}), 1);
  return reduce_segments(call, kKind, x, ids, count);
}

ValueId one_hot(Call& call) {
  const int axis = checked_axis(call.options().integer("axis"), call.rank(call.input(0)) + 1);
  return call.select(is_hot(call, call.indices(0), call.indices(1), axis), call.as_scalar(call.input(2)),
                     call.as_scalar(call.input(3)));
}

ValueId reverse_sequence(Call& call) {
  const auto axis = [&](std::string_view name) {
    return checked_axis(call.options().integer(name), call.rank(call.input(0)));
  };
  return reverse_sequences(call, call.input(0), call.indices(1), axis("seq_dim"), axis("batch_dim"));
}

ValueId matrix_diag(Call& call) {
  const ValueId x = call.unsqueeze(call.input(0), {call.rank(call.input(0))});
  const ValueId rows = call.positions(x, checked_axis(-2, call.rank(x)));
  return call.select(call.equal(rows, call.flat(rows)), x, call.scalar_like(x, 0));
}

ValueId set_diagonal(Call& call) {
  const ValueId x = call.input(0);
  const int rows = checked_axis(-2, call.rank(x));
  const ValueId diagonal = call.unsqueeze(call.fitted(call.input(1, rows + 1), rows, call.extent(x, rows)), {rows + 1});
  return call.select(call.equal(call.positions(x, rows), call.positions(x, rows + 1)), diagonal, x);
}

ValueId where(Call& call) { return nonzero_indices(call, call.input(0)); }

ValueId unique(Call& call) {
  const Distinct distinct = distinct_rows(call, call.unsqueeze(call.input(0, 1), {1}), false);
  call.set_output(1, distinct.inverse);
  return call.gather(call.input(0), distinct.first_positions);
}

ValueId top_k(Call& call) {
  const Ranking top =
      top_elements(call, call.input(0), checked_axis(-1, call.rank(call.input(0))), call.flat(call.indices(1)), true);
  call.set_output(1, top.positions);
  return top.values;
}

constexpr Operator kOperators[] = {
    {151, "DYNAMIC_UPDATE_SLICE", update_slice},
    {7, "EMBEDDING_LOOKUP", as_stored<embedding_lookup>},
    {36, "GATHER", as_stored<gather>, 23, "axis:i batch_dims:i", Trait::kTakesComplex},
    {107, "GATHER_ND", as_stored<gather_parts>},
    {113, "MATRIX_DIAG", matrix_diag},
    {115, "MATRIX_SET_DIAG", set_diagonal},
    {85, "ONE_HOT", one_hot, 61, "axis:i"},
    {112, "REVERSE_SEQUENCE", reverse_sequence, 87, "seq_dim:i batch_dim:i"},
    {122, "SCATTER_ND", scatter_parts},
    {125, "SEGMENT_SUM", by_segment<ReduceKind::kSum>},
    {68, "SPARSE_TO_DENSE", from_sparse},
    {48, "TOPK_V2", top_k},
    {103, "UNIQUE", unique},
    {154, "UNSORTED_SEGMENT_MAX", by_segment<ReduceKind::kMax>},
    {157, "UNSORTED_SEGMENT_MIN", by_segment<ReduceKind::kMin>},
    {153, "UNSORTED_SEGMENT_PROD", by_segment<ReduceKind::kProduct>},
    {155, "UNSORTED_SEGMENT_SUM", by_segment<ReduceKind::kSum>},
    {109, "WHERE", where},
};

}  // namespace

std::span<const Operator> indexing_operators() { return kOperators; }

}  // namespace sporeling::tflite
