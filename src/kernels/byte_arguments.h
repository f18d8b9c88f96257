#pragma once

#include "kernels/arguments.h"

// What the integer kernels are given. Their data are unsigned bytes, each of which stands for
// (byte - zero point) * scale, and their weights signed ones.

namespace sporeling::kernels {

using ByteRows = RowsOf<uint8_t>;
using ConstByteRows = RowsOf<const uint8_t>;

struct Scale {
  float scale = 1;
  int32_t zero_point = 0;
};

/// How a number of steps becomes a byte: it is rounded, shifted by the zero point, and held between two bounds.
struct Rounding {
  int32_t zero_point = 0;
  int32_t low = 0;
  int32_t high = 255;
  bool rounds_away = false;  ///< Halves go away from zero, and not to the even neighbour.
};

/// TFLite's `multiplier * 2^-(31 + shift)`, where neither is negative.
struct FixedFactor {
  int32_t multiplier = 0;
  int32_t shift = 0;
};

/// Bytes from the sum of two others, which has `factor * (byte - zero point)` steps of each.
struct ByteSum {
  struct Term {
    int32_t zero_point = 0;
    float factor = 0;
    int32_t room = 0;  ///< In fixed point, the term is first multiplied by this.
    FixedFactor fixed;
  };
  Term terms[2];
  bool is_fixed = false;
  FixedFactor fixed;  ///< Of the sum.
  Rounding rounding;
};

/// What becomes of a kernel's int32 sums while they are in the nearest cache. Lists have an entry for each column, and
/// any may be absent.
struct Requantization {
  enum class Result : uint8_t {
    kSums,
    kReals,  ///< epilogue(sum * the data's scale * the weights')
    kSteps,  ///< Bytes: those reals over `step`. An activation that is a clamp belongs in the rounding.
    kFixed,  ///< Bytes: the sum times a fixed-point factor.
  };
  Result result = Result::kSums;
  Scale data;  ///< Its zero point may lie outside a byte's range if nothing is padded, and the result is not fixed.
  const int32_t* bias = nullptr;  ///< Is added to the sums.
  Epilogue epilogue;
  float step = 1;
  const int32_t* multipliers = nullptr;
  const int32_t* shifts = nullptr;
  Rounding rounding;
  // Bytes then go through these, in this order.
  const ByteSum* sum = nullptr;
  ConstByteRows addend;
  const uint8_t* table = nullptr;
};

/// Where the results go. Lists, residuals and addends are read from the whole result's `row` and `column` on.
struct Destination {
  void* data = nullptr;  ///< Of the type that the requantization gives.
  int64_t step = 0;
  int64_t row = 0;
  int64_t column = 0;
};

/// Signed bytes in panels, where each element is a word of four successive rows, and lists that have an entry for every
/// column of the whole result.
struct ByteWeights {
  const int32_t* words = nullptr;
  const float* scales = nullptr;
  const int32_t* totals = nullptr;  ///< The sum of a column's weights, each less its zero point.
  // These are null if every zero point is 0.
  const int32_t* zero_points = nullptr;
  const int32_t* ones = nullptr;  ///< A panel of one vector, with a 1 wherever the others have a weight.
};

struct ByteProduct {
  /// No sum of so many products can overflow.
  static constexpr int64_t kMaxDepth = 32768;

  PatchesOf<uint8_t> a;  ///< Each run is whole words, of which the weights may ignore the last bytes. None is zero.
  ByteWeights b;
  Destination c;
  Extent extent;
};

/// As `Stencil`, of any height. The rows of the output are consecutive.
struct ByteStencil {
  static constexpr int64_t kMaxMeanTaps = 1 << 23;

  ImageOf<uint8_t> input;
  Destination output;  ///< From the first of `rows`, with a row for each pixel.
  int64_t width = 0;   ///< The output's.
  Slide y;
  Slide x;
  Range rows;
  int64_t channels = 0;
};

}  // namespace sporeling::kernels
