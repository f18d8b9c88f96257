#pragma once

#include <optional>

#include "ir/graph.h"

namespace sporeling {

/// The operands of a Dequantize of unsigned bytes that have one scale and one zero point. Integer kernels read those
/// bytes in place of its result.
struct ByteSource {
  ValueId bytes;
  ValueId scale;
  ValueId zero_point;
};

std::optional<ByteSource> byte_source(const Graph& graph, ValueId value);

}  // namespace sporeling
