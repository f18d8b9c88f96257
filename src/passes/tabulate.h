#pragma once

#include <optional>

#include "ir/graph.h"

namespace sporeling {

/// A value as a function of each element of one tensor of bytes.
struct Tabulation {
  ValueId source = kNoValue;
  Tensor table;  ///< As `LookUp` takes it.
};

/// None unless a few elementwise nodes, whose other operands are single constants, lead to `value` from such a tensor.
std::optional<Tabulation> tabulate(const Graph& graph, ValueId value);

/// The 256 values of a type of byte, in the order of their bits.
Tensor every_byte(DType dtype);

}  // namespace sporeling
