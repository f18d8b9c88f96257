#pragma once

#include "kernels/simd/vector.h"

namespace sporeling::kernels::SPORELING_ISA {

inline constexpr int kPanelVectors = kRegisters / 8;
inline constexpr int64_t kPanelWidth = kPanelVectors * kLanes;

/// Some rows times some depth of one panel: the unit that every product is made of.
struct Strip {
  Patches a;              ///< `data` is the first row's start, and `run_offsets` is not null.
  int64_t place_in_line;  ///< The first row's.
  const float* b;         ///< Its rows are whole vectors.
  Rows c;
  Extent extent;
  bool resumes;            ///< `c` holds the sums of the depth before.
  const Epilogue* finish;  ///< Null unless this is the last of the depth.
  /// Memory that is needed next, and is fetched a line at a time between the multiplies.
  const float* ahead;
  int64_t ahead_floats;
  bool has_pairs;  ///< Each element of a and b is two bfloat16.
};

void multiply_strip(const Strip& strip);

/// Narrow weights, and where each block of them becomes floats.
struct Expansion {
  const Narrow& narrow;
  float* scratch;
};

/// `multiply`, in blocks of strips.
void multiply_blocks(const Product& product, bool has_pairs, const Expansion* expansion = nullptr);

}  // namespace sporeling::kernels::SPORELING_ISA
