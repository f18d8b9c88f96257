#pragma once

#include <vector>

#include "runtime/lower/layer.h"

namespace sporeling {

/// The input of some rows of a convolution, copied into scratch memory with its padding and its channels last. Every
/// window then has the same shape, so borders need no slower code, and each row of a plain window is one run.
///
/// A dilated window may reach far into the padding. Its taps that find nothing else, for a whole row, are left out.
class Staging {
 public:
  Staging(const Slides& slides, const Packing& packing, const ImageSize& input, int64_t output_width,
          int64_t channel_step);

  /// The memory needs so many elements for each row of input that the windows reach.
  int64_t row_length() const { return row_length_; }
  /// The first of `rows`, as many as can be filled together.
  kernels::Range rows_alike(kernels::Range rows) const;
  /// For floats or bytes.
  template <typename T>
  kernels::PatchesOf<T> fill(const kernels::ImageOf<T>& input, kernels::Range rows, T padding, T* memory) const;

 private:
  kernels::Range live_taps(int64_t row) const;

  const kernels::Kernels* kernels_;
  kernels::Slide y_;
  kernels::Slide x_;  ///< Of the live taps alone.
  ImageSize input_;
  int64_t output_width_;
  int64_t channel_step_;
  bool skips_taps_;
  int64_t row_length_ = 0;
  int64_t run_length_ = 0;
  std::vector<int64_t> run_offsets_;
  uint64_t zero_runs_ = 0;  ///< Those of every row.
};

}  // namespace sporeling
