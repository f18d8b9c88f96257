#pragma once

#include "kernels/simd/bytes.h"
#include "kernels/simd/tile.h"

namespace sporeling::kernels::SPORELING_ISA {

/// Carries out a requantization for some columns, at most those of one panel.
class Finisher {
 public:
  static constexpr int64_t kWidest = kPanelWidth + kLanes;

  /// `columns` count from those of `output`. The kernel takes `shift` from each byte of data before it multiplies.
  Finisher(const Requantization& requantization, const ByteWeights& weights, const Destination& output, Range columns,
           int32_t shift);

  /// What each column's sum starts from, in whole vectors.
  const int32_t* starts() const { return starts_; }

  /// Takes the rows of sums, which are whole vectors, for the output's `rows`, and spoils them. If the weights have
  /// zero points, `data_sums` has a vector for each row: its product with their `ones`.
  void finish(int32_t* sums, Range rows, const int32_t* data_sums = nullptr) const;

 private:
  void round_into(ByteRows output, int32_t* sums, Range rows, const uint8_t* table) const;
  void make_reals(const int32_t* sums, Rows output, Range rows) const;

  const Requantization& how_;
  Destination output_;
  int64_t columns_;
  int64_t pitch_;
  bool passes_through_reals_;
  /// In fixed point, no negative result is kept and no shift is under 2. Halves can then simply go up.
  bool rounds_up_;
  alignas(64) int32_t starts_[kWidest];
  alignas(64) int32_t zero_points_[kWidest];
  alignas(64) int32_t multipliers_[kWidest];
  alignas(64) int32_t shifts_[kWidest];
  alignas(64) int32_t lesser_shifts_[kWidest];
  alignas(64) int32_t halves_[kWidest];
  alignas(64) float factors_[kWidest];
  alignas(64) float biases_[kWidest];
};

}  // namespace sporeling::kernels::SPORELING_ISA
