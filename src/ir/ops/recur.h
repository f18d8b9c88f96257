#pragma once

#include "ir/op.h"

namespace sporeling {

/// The two common recurrent cells, over a whole sequence. Readers compose the rarer ones as loops.
///
/// (gates [steps, batch, g * size], weights [g * size, size], hidden [batch, size], other) gives
/// [steps + 2, batch, size]: the hidden state before the first step and after each, and then an LSTM's last cell state,
/// or zeros. `gates` is what the input and the biases add to each gate.
struct Recur {
  static constexpr std::string_view kName = "Recur";
  enum class Cell {
    kLstm,  ///< The gates are input, output, forget and candidate. `other` is the first cell state.
    kGru,   ///< Update, reset and candidate. `other` [size] is added to the candidate's product before the reset.
  };
  Cell cell = Cell::kLstm;
  float cell_limit = 0;  ///< If positive, bounds the magnitude of an LSTM's cell state.

  int64_t gates() const { return cell == Cell::kLstm ? 4 : 3; }
  TensorType infer(Operands operands) const;
  void evaluate(Tensors operands, const Tensor& result) const;
  double flops(Operands operands, const Shape& result) const;
};

}  // namespace sporeling
