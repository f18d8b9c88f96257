#pragma once

#include <array>
#include <functional>

#include "ir/composer.h"

namespace sporeling {

class Nest;

/// One direction of a recurrent layer, in the terms of the `Recur` primitive. Any value may be `kNoValue` unless that
/// primitive needs it.
struct RecurrentLayer {
  enum class Cell { kPlain, kLstm, kGru };
  using Activation = std::function<ValueId(const Composer&, ValueId)>;

  Cell cell = Cell::kLstm;
  ValueId gates = kNoValue;
  ValueId weights = kNoValue;
  ValueId hidden = kNoValue;
  ValueId other = kNoValue;
  bool is_reversed = false;
  float cell_limit = 0;

  // Each of these makes the layer a loop, which is slower.
  std::array<Activation, 3> activations;  ///< Of the gates, the candidate and the cell state. Null for the usual one.
  float gate_limit = 0;                   ///< If positive, bounds what goes into the first two.
  ValueId lengths = kNoValue;             ///< The steps of each sequence. The rest give zeros.
  bool resets_first = false;              ///< A GRU's reset gate acts before the product.
  bool couples_gates = false;             ///< An LSTM's forget gate is one minus its input gate.
  ValueId peepholes = kNoValue;           ///< [3, size]
  ValueId norm_scales = kNoValue;         ///< [4, size], as are the shifts: each gate is normalised.
  ValueId norm_shifts = kNoValue;
  float hidden_retention = 0;  ///< Zoneout: this share of an LSTM's state stays as it was, but not of its output.
  float cell_retention = 0;
  std::function<ValueId(Nest&, ValueId)> projection;  ///< Makes an LSTM's hidden state from its output.
};

struct RecurrentResults {
  ValueId sequence;  ///< [steps, batch, size]
  ValueId hidden;
  ValueId cell;  ///< Of an LSTM.
};

RecurrentResults compose_recurrence(const Composer& composer, const RecurrentLayer& layer);
RecurrentResults compose_recurrence_as_loop(const Composer& outer, const RecurrentLayer& layer);

}  // namespace sporeling
