#include "kernels/simd/bytes.h"
#include "kernels/simd/entry_points.h"

namespace sporeling::kernels::SPORELING_ISA {
namespace {

/// The taps of one window that fall inside the input.
struct ByteWindow {
  const ByteStencil& stencil;
  int64_t top;
  int64_t height;
  int64_t first;  ///< The offset of the first tap in a row.
  int64_t width;

  template <typename Body>
  SPORELING_INLINE void each_tap(int64_t channel, const Body& body) const {
    const int64_t step = stencil.x.dilation * stencil.input.pixel_step;
    for (int64_t y = 0; y < height; ++y) {
      const uint8_t* row = stencil.input.row(top + y * stencil.y.dilation) + channel;
      for (int64_t x = 0; x < width; ++x) body(row + first + x * step);
    }
  }
};

template <typename ByteTag>
SPORELING_INLINE void take_maxima(const ByteWindow& window, int64_t channels, uint8_t* output) {
  constexpr int64_t kBytes = hn::MaxLanes(ByteTag());
  if constexpr (kBytes > 1) {
    if (channels < kBytes)
      return take_maxima<hn::CappedTag<uint8_t, (kBytes > 8 ? kBytes / 2 : 1)>>(window, channels, output);
  }
  for (int64_t next = 0; next < channels; next += kBytes) {
    const int64_t channel = lesser(next, channels - kBytes);  // A last vector overlaps the one before.
    auto most = hn::Zero(ByteTag());
    window.each_tap(channel,
                    [&](const uint8_t* tap) SPORELING_LAMBDA { most = hn::Max(most, hn::LoadU(ByteTag(), tap)); });
    hn::StoreU(most, ByteTag(), output + channel);
  }
}

void take_means(const ByteWindow& window, int64_t channels, int64_t divisor, Scale scale, float* output) {
  const Integers start = splat_integer(static_cast<int32_t>(-scale.zero_point * window.height * window.width));
  const auto mean_of = [&](Integers sum) SPORELING_LAMBDA {
    return to_floats(sum) / splat(static_cast<float>(greater(divisor, 1))) * splat(scale.scale);
  };
  for_each_byte_vector(channels, [&](int64_t channel, const auto& lanes) SPORELING_LAMBDA {
    Integers sum = start;
    window.each_tap(channel, [&](const uint8_t* tap) SPORELING_LAMBDA { sum += lanes.widen(tap); });
    lanes.store(mean_of(sum), output + channel);
  });
}

}  // namespace

void pool_bytes(const ByteStencil& stencil, PoolKind kind, Scale scale) {
  const ImageOf<uint8_t>& input = stencil.input;
  int64_t offset = 0;
  for (int64_t y = stencil.rows.begin; y < stencil.rows.end; ++y) {
    const Range down = stencil.y.taps(y, {0, input.height});
    for (int64_t x = 0; x < stencil.width; ++x, offset += stencil.output.step) {
      const Range across = stencil.x.taps(x, {0, input.width});
      const ByteWindow window = {stencil, stencil.y.start(y) + down.begin * stencil.y.dilation, down.size(),
                                 (stencil.x.start(x) + across.begin * stencil.x.dilation) * input.pixel_step,
                                 across.size()};
      if (kind == PoolKind::kMax) {
        take_maxima<hn::ScalableTag<uint8_t>>(window, stencil.channels,
                                              static_cast<uint8_t*>(stencil.output.data) + offset);
        continue;
      }
      const int64_t divisor = kind == PoolKind::kMean
                                  ? down.size() * across.size()
                                  : stencil.y.padded_taps(y, input.height) * stencil.x.padded_taps(x, input.width);
      take_means(window, stencil.channels, divisor, scale, static_cast<float*>(stencil.output.data) + offset);
    }
  }
}

}  // namespace sporeling::kernels::SPORELING_ISA
