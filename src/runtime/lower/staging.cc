#include "runtime/lower/staging.h"

#include <algorithm>

#include "base/integers.h"
#include "kernels/copy.h"

namespace sporeling {
namespace {

using kernels::Range;
using kernels::Slide;

constexpr int64_t kMostSkippableRuns = 64;

/// A product needs a term, so where every tap is in the padding, all stay.
Range or_all(Range taps, const Slide& slide) { return taps.size() > 0 ? taps : Range{0, slide.size}; }

Slide cropped(Slide slide, Range taps) {
  slide.size = taps.size();
  slide.pad_begin -= taps.begin * slide.dilation;
  return slide;
}

bool contains(Range range, int64_t value) { return value >= range.begin && value < range.end; }

}  // namespace

Staging::Staging(const Slides& slides, const Packing& packing, const ImageSize& input, int64_t output_width,
                 int64_t channel_step)
    : kernels_(packing.kernels),
      y_(slides.y),
      x_(slides.x),
      input_(input),
      output_width_(output_width),
      channel_step_(channel_step),
      skips_taps_(x_.dilation > 1 && !packing.takes_bytes() && packing.taps <= kMostSkippableRuns) {
  const Slide& x = slides.x;
  Range across = {0, x.size};
  if (skips_taps_)
    across = or_all({x.taps(output_width - 1, {0, input.width}).begin, x.taps(0, {0, input.width}).end}, x);
  x_ = cropped(x, across);
  row_length_ = x_.reach(output_width) * input.channels;

  const int64_t taps_per_run = packing.groups == 1 && x.dilation == 1 ? x.size : 1;
  run_length_ = round_up(taps_per_run * packing.channels, packing.takes_bytes() ? 4 : 1);
  for (int64_t i = 0; i < y_.size; ++i) {
    for (int64_t j = 0; j < x.size; j += taps_per_run) {
      if (!contains(across, j)) zero_runs_ |= uint64_t{1} << run_offsets_.size();
      run_offsets_.push_back(i * y_.dilation * row_length_ + (j - across.begin) * x.dilation * input.channels);
    }
  }
}

Range Staging::live_taps(int64_t row) const {
  return or_all(skips_taps_ ? y_.taps(row, {0, input_.height}) : Range(), y_);
}

Range Staging::rows_alike(Range rows) const {
  const Range first = live_taps(rows.begin);
  for (int64_t row = rows.begin + 1; row < rows.end; ++row) {
    const Range taps = live_taps(row);
    if (taps.begin != first.begin || taps.end != first.end) return {rows.begin, row};
  }
  return rows;
}

template <typename T>
kernels::PatchesOf<T> Staging::fill(const kernels::ImageOf<T>& input, Range rows, T padding, T* memory) const {
  const int64_t channels = input_.channels;
  const int64_t width = row_length_ / channels;
  const int64_t left = std::clamp<int64_t>(x_.pad_begin, 0, width);
  const int64_t unused = std::clamp<int64_t>(-x_.pad_begin, 0, input.width);
  const int64_t pixels = std::min(input.width - unused, width - left);
  const kernels::StridedCopy copy(sizeof(T), {pixels, channels}, {input.pixel_step, channel_step_}, {channels, 1});

  const Range down = live_taps(rows.begin);
  const int64_t first = down.begin * y_.dilation;
  for (int64_t i = first; i < first + cropped(y_, down).reach(rows.size()); ++i) {
    const int64_t y = y_.start(rows.begin) + i;
    T* row = memory + i * row_length_;
    if (y < 0 || y >= input.height) {
      std::fill_n(row, row_length_, padding);
      continue;
    }
    std::fill_n(row, left * channels, padding);
    const T* from = input.row(y) + unused * input.pixel_step;
    if (sizeof(T) == 1 && channels == 3 && input.pixel_step == 1) {
      kernels_->interleave_three({reinterpret_cast<const uint8_t*>(from), channel_step_},
                                 reinterpret_cast<uint8_t*>(row + left * channels), pixels);
    } else {
      copy.run(from, row + left * channels);
    }
    std::fill(row + (left + pixels) * channels, row + row_length_, padding);
  }

  const int64_t runs = std::ssize(run_offsets_);
  uint64_t zero_runs = zero_runs_;
  for (int64_t run = 0; skips_taps_ && run < runs; ++run) {
    if (!contains(down, run * y_.size / runs)) zero_runs |= uint64_t{1} << run;
  }
  return {.data = memory,
          .step = x_.stride * channels,
          .run_length = run_length_,
          .runs = runs,
          .run_offsets = run_offsets_.data(),
          .rows_per_line = output_width_,
          .line_step = y_.stride * row_length_,
          .zero_runs = zero_runs};
}

template kernels::Patches Staging::fill(const kernels::Image&, Range, float, float*) const;
template kernels::PatchesOf<uint8_t> Staging::fill(const kernels::ImageOf<uint8_t>&, Range, uint8_t, uint8_t*) const;

}  // namespace sporeling
