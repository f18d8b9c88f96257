#pragma once

#include <optional>

#include "runtime/packing.h"

namespace sporeling {

// Each of these changes the packing that a node's quantized weights would have as floats. None if they do
// not suit.

/// For the integer kernels, if its data are bytes too.
std::optional<Packing> for_bytes(Packing packing, const kernels::Kernels& kernels, const Graph& graph,
                                 const Node& node);
/// As `kernels::Narrow`.
std::optional<Packing> narrowed(Packing packing, const Graph& graph, const Node& node);

int64_t byte_words(const Packing& packing);

/// Where the lists of `ByteWeights` follow the panels of every group, in words.
struct ByteLayout {
  explicit ByteLayout(const Packing& packing);

  /// From a group's `column` on, which starts a panel.
  kernels::ByteWeights in(const float* packed, int64_t group, int64_t column) const;

  int64_t words;
  int64_t group_size;
  int64_t scales;
  int64_t totals;
  int64_t zero_points;
  int64_t ones;
  int64_t size;
};

void pack_quantized(const Packing& packing, const Constant& weights, float* packed);
/// Of narrow weights in one group.
void expand_column(const Packing& packing, const float* packed, int64_t column, float* floats);
/// Gives back the form's elements.
void unpack_quantized(const Packing& packing, const float* packed, const Tensor& elements);

}  // namespace sporeling
