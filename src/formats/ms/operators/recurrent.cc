#include <array>

#include "base/integers.h"
#include "formats/ms/operator_table.h"
#include "formats/nesting.h"
#include "formats/recurrence.h"

namespace sporeling::ms {
namespace {

using Cell = RecurrentLayer::Cell;

/// Of one direction, with the gates in the order that `Recur` has.
struct Weights {
  ValueId input = kNoValue;
  ValueId recurrent = kNoValue;
  ValueId bias = kNoValue;
  ValueId projection = kNoValue;
};

int directions_of(const Call& call) { return call.options().flag("bidirectional") ? 2 : 1; }

/// A first state may lack the axis of the directions.
ValueId state_of(const Call& call, size_t index, int direction) {
  return call.rank(call.input(index)) == 2 ? call.input(index) : call.at(call.input(index, 3), 0, direction);
}

Weights separate_weights(const Call& call, int direction, bool has_projection) {
  const ValueId biases = call.at(call.input(3, 2), 0, direction);
  return {call.at(call.input(1, 3), 0, direction), call.at(call.input(2, 3), 0, direction),
          call.add(call.part(biases, 0, 0, 2), call.part(biases, 0, 1, 2)),
          has_projection ? call.at(call.input(6, 3), 0, direction) : kNoValue};
}

/// MindIR keeps them all in one list, whose length tells whether it has no biases, one set or two.
Weights packed_weights(const Call& call, int direction) {
  require_support(call.options().integer("num_layers") <= 1, "more than one layer in a node is not supported");
  const auto extent = [&](size_t input) {
    const int64_t declared = call.declared_extent(call.input(input, 3), 2);
    return declared != kDynamic ? declared : call.known_extent(call.input(input), 2);
  };
  const int64_t directions = directions_of(call);
  const int64_t outputs = extent(1);
  const int64_t hidden = extent(2);
  require(std::max({extent(0), outputs, hidden}) < 1 << 24 && hidden > 0, "its sizes are out of range");
  const int64_t input_size = 4 * hidden * extent(0);
  const int64_t recurrent_size = 4 * hidden * outputs;
  const int64_t projection_size = call.options().flag("proj_size") ? hidden * outputs : 0;
  const ValueId all = call.flat(call.input(3));
  const int64_t projections = directions * (input_size + recurrent_size);
  const int64_t biases = projections + directions * projection_size;
  const int64_t sets = (call.length(all) - biases) / (4 * hidden * directions);
  require(sets >= 0 && sets <= 2 && call.length(all) == biases + sets * 4 * hidden * directions, "it has ",
          call.length(all), " weights");
  const auto gates = [&](int64_t first, int64_t size) {
    const ValueId blocks = call.regroup(call.slice(all, 0, first, first + size), {4, -1});
    return call.regroup(call.gather(blocks, call.integers({0, 3, 1, 2})), {4 * hidden, -1});
  };
  const bool alternate = sets == 2;
  const int64_t first_input = direction * (input_size + (alternate ? recurrent_size : 0));
  Weights weights{gates(first_input, input_size),
                  gates(alternate ? first_input + input_size : directions * input_size + direction * recurrent_size,
                        recurrent_size)};
  for (int64_t set = 0; set < sets; ++set) {
    weights.bias =
        call.add_optional(call.flat(gates(biases + (direction * sets + set) * 4 * hidden, 4 * hidden)), weights.bias);
  }
  if (projection_size > 0) {
    const int64_t first = projections + direction * projection_size;
    weights.projection = call.regroup(call.slice(all, 0, first, first + projection_size), {outputs, hidden});
  }
  return weights;
}

/// Sets the outputs for the last states, and gives the sequences [steps, directions, batch, size].
template <typename MakeLayer>
ValueId recur(Call& call, const MakeLayer& make_layer) {
  std::array<std::vector<ValueId>, 3> parts;
  for (int direction = 0; direction < directions_of(call); ++direction) {
    RecurrentLayer layer = make_layer(direction);
    layer.is_reversed = direction == 1;
    const auto [sequence, hidden, cell] = compose_recurrence(call, layer);
    parts[0].push_back(sequence);
    parts[1].push_back(hidden);
    parts[2].push_back(cell);
  }
  for (size_t i = 1; i < std::min(call.output_count(), parts.size()); ++i) call.set_output(i, call.stack(parts[i], 0));
  return call.stack(parts[0], 1);
}

ValueId lstm(Call& call) {
  const bool is_packed = call.input_count() == 4;
  const ValueId sequences = recur(call, [&](int direction) {
    const Weights weights =
        is_packed ? packed_weights(call, direction) : separate_weights(call, direction, call.has_input(6));
    RecurrentLayer layer{
        .gates = call.add_optional(call.matmul_transposed(call.input(0, 3), weights.input), weights.bias),
        .weights = weights.recurrent,
        .hidden = state_of(call, is_packed ? 1 : 4, direction),
        .other = state_of(call, is_packed ? 2 : 5, direction),
        .hidden_retention = static_cast<float>(call.options().real("zoneout_hidden")),
        .cell_retention = static_cast<float>(call.options().real("zoneout_cell"))};
    if (weights.projection != kNoValue) {
      layer.projection = [matrix = weights.projection](Nest& nest, ValueId output) {
        return Composer(nest.builder()).matmul_transposed(output, nest.import(matrix));
      };
    }
    return layer;
  });
  return is_packed ? call.regroup(call.move_axis(sequences, 1, 2), {0, 0, -1}) : sequences;
}

ValueId gru(Call& call) {
  return recur(call, [&](int direction) {
    const Weights weights = separate_weights(call, direction, false);
    return RecurrentLayer{.cell = Cell::kGru,
                          .gates = call.add(call.matmul_transposed(call.input(0, 3), weights.input), weights.bias),
                          .weights = weights.recurrent,
                          .hidden = state_of(call, 4, direction),
                          .other = call.scalar_like(weights.bias, 0),
                          .lengths = call.has_input(5) ? call.index_list(5) : kNoValue,
                          .resets_first = true};
  });
}

constexpr Operator kOperators[] = {
    {"GRU", gru, "bidirectional:b", Trait::kNone, 2},
    {"LSTM", lstm,
     "bidirectional:b has_bias:b input_size:l hidden_size:l num_layers:l num_directions:l dropout:- zoneout_cell:f "
     "zoneout_hidden:f proj_size:l",
     Trait::kNone, 3},
};

}  // namespace

std::span<const Operator> recurrent_operators() { return kOperators; }

}  // namespace sporeling::ms
