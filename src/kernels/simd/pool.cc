#include "kernels/simd/entry_points.h"
#include "kernels/simd/vector.h"

namespace sporeling::kernels::SPORELING_ISA {
namespace {

/// The part of one window that falls inside the input.
struct Window {
  const float* const* rows;
  int64_t height;
  int64_t first;  ///< The offset of the first tap in a row.
  int64_t width;
  int64_t step;
};

template <bool kIsMax, int kVectors, typename Lanes>
SPORELING_INLINE void pool_vectors(const Window& window, int64_t channel, const Lanes& lanes, float factor,
                                   float* output) {
  Vector results[kVectors];
  SPORELING_UNROLL
  for (Vector& result : results) result = kIsMax ? splat(-kInfinity) : zero();
  for (int64_t y = 0; y < window.height; ++y) {
    const float* tap = window.rows[y] + window.first + channel;
    for (int64_t x = 0; x < window.width; ++x, tap += window.step) {
      SPORELING_UNROLL
      for (int v = 0; v < kVectors; ++v) {
        const Vector value = lanes.load(tap + v * kLanes);
        results[v] = kIsMax ? maximum(results[v], value) : results[v] + value;
      }
    }
  }
  SPORELING_UNROLL
  for (int v = 0; v < kVectors; ++v) {
    lanes.store(kIsMax ? results[v] : results[v] * splat(factor), output + channel + v * kLanes);
  }
}

template <bool kIsMax>
SPORELING_INLINE void pool_pixel(const Window& window, int64_t channels, float factor, float* output) {
  int64_t done = 0;
  for (; done + 4 * kLanes <= channels; done += 4 * kLanes)
    pool_vectors<kIsMax, 4>(window, done, Whole(), factor, output);
  for_each_vector(channels - done, [&](int64_t channel, const auto& lanes) SPORELING_LAMBDA {
    pool_vectors<kIsMax, 1>(window, done + channel, lanes, factor, output);
  });
}

}  // namespace

void pool(const Stencil& stencil, PoolKind kind) {
  const Image& input = stencil.input;
  const float* rows[kMaxStencilHeight];
  for (int64_t y = stencil.rows.begin; y < stencil.rows.end; ++y) {
    const Range down = stencil.y.taps(y, {0, input.height});
    for (int64_t i = 0; i < down.size(); ++i) {
      rows[i] = input.row(stencil.y.start(y) + (down.begin + i) * stencil.y.dilation);
    }
    float* output = stencil.output.row(y);
    for (int64_t x = 0; x < stencil.output.width; ++x, output += stencil.output.pixel_step) {
      const Range across = stencil.x.taps(x, {0, input.width});
      const Window window = {rows, down.size(),
                             (stencil.x.start(x) + across.begin * stencil.x.dilation) * input.pixel_step, across.size(),
                             stencil.x.dilation * input.pixel_step};
      int64_t count = down.size() * across.size();
      if (count == 0) {
        for (int64_t c = 0; c < stencil.channels; ++c) output[c] = kind == PoolKind::kMax ? -__FLT_MAX__ : 0;
      } else if (kind == PoolKind::kMax) {
        pool_pixel<true>(window, stencil.channels, 1, output);
      } else {
        if (kind == PoolKind::kMeanWithPadding) {
          count = stencil.y.padded_taps(y, input.height) * stencil.x.padded_taps(x, input.width);
        }
        pool_pixel<false>(window, stencil.channels, 1.0F / static_cast<float>(count), output);
      }
    }
  }
}

}  // namespace sporeling::kernels::SPORELING_ISA
