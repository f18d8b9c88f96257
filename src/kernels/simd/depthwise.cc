#include "kernels/simd/entry_points.h"
#include "kernels/simd/vector.h"

namespace sporeling::kernels::SPORELING_ISA {
namespace {

/// One row of output, with the rows of the window that fall inside the input.
struct Line {
  const Stencil& stencil;
  const Epilogue& epilogue;
  const float* const* inputs;
  int64_t input_count;
  ConstRows weights;  ///< From the first of those rows.
  Rows output;
};

SPORELING_INLINE Vector scale_at(const Epilogue& epilogue, int64_t channel) {
  return epilogue.scale != nullptr ? load(epilogue.scale + channel) : splat(1);
}

SPORELING_INLINE Vector bias_at(const Epilogue& epilogue, int64_t channel) {
  return epilogue.bias != nullptr ? load(epilogue.bias + channel) : zero();
}

/// Any window. Sums in the same order as `convolve_pixels`.
void convolve_pixel(const Line& line, int64_t x) {
  const Stencil& stencil = line.stencil;
  const Range taps = stencil.x.taps(x, {0, stencil.input.width});
  const Activation activation(line.epilogue.activation);
  for_each_vector(stencil.channels, [&](int64_t channel, const auto& lanes) SPORELING_LAMBDA {
    Vector sum = zero();
    for (int64_t row = 0; row < line.input_count; ++row) {
      for (int64_t tap = taps.begin; tap < taps.end; ++tap) {
        const int64_t pixel = stencil.x.start(x) + tap * stencil.x.dilation;
        sum = hn::MulAdd(lanes.load(line.inputs[row] + pixel * stencil.input.pixel_step + channel),
                         lanes.load(line.weights[row * stencil.x.size + tap] + channel), sum);
      }
    }
    sum = hn::MulAdd(sum, scale_at(line.epilogue, channel), bias_at(line.epilogue, channel));
    lanes.store(activation.clamp(sum), line.output[x] + channel);
  });
}

/// Neighbouring pixels, which share a row of weights in registers and load each input once.
template <int kPixels, int kWidth, int kStride>
void convolve_pixels(const Line& line, int64_t x) {
  constexpr int kReach = (kPixels - 1) * kStride + kWidth;
  const int64_t channels = line.stencil.channels;
  const int64_t step = line.stencil.input.pixel_step;
  const int64_t start = line.stencil.x.start(x);
  const int64_t inside_end = line.stencil.input.width - start;
  const int64_t tap_step = line.weights.step;
  const Rows output = {line.output[x], line.output.step};
  const Activation activation(line.epilogue.activation);

  for (int64_t next = 0; next < channels; next += kLanes) {
    const int64_t channel = lesser(next, channels - kLanes);  // A last vector overlaps the one before.
    Vector sums[kPixels];
    SPORELING_UNROLL
    for (Vector& sum : sums) sum = zero();
    const float* tap = line.weights.data + channel;
    for (int64_t row = 0; row < line.input_count; ++row) {
      Vector weights[kWidth];
      SPORELING_UNROLL
      for (int i = 0; i < kWidth; ++i, tap += tap_step) weights[i] = load(tap);
      const float* input = line.inputs[row] + start * step + channel;
      SPORELING_UNROLL
      for (int i = 0; i < kReach; ++i, input += step) {
        if ((i < kWidth / 2 && i < -start) || (i >= kReach - kWidth / 2 && i >= inside_end)) continue;
        const Vector value = load(input);
        SPORELING_UNROLL
        for (int pixel = 0; pixel < kPixels; ++pixel) {
          const int place = i - pixel * kStride;
          if (place >= 0 && place < kWidth) sums[pixel] = hn::MulAdd(value, weights[place], sums[pixel]);
        }
      }
    }
    const Vector scale = scale_at(line.epilogue, channel);
    const Vector bias = bias_at(line.epilogue, channel);
    SPORELING_UNROLL
    for (Vector& sum : sums) sum = hn::MulAdd(sum, scale, bias);
    if (activation.clamps) {
      SPORELING_UNROLL
      for (Vector& sum : sums) sum = activation.clamp(sum);
    }
    float* to = output.data + channel;
    SPORELING_UNROLL
    for (int pixel = 0; pixel < kPixels; ++pixel, to += output.step) store(sums[pixel], to);
  }
}

template <int kWidth, int kStride>
void convolve_line(const Line& line) {
  const int64_t width = line.stencil.output.width;
  for (int64_t x = 0; x < width;) {
    const int64_t left = width - x;
    if (left <= 4 || width < 7) {
      convolve_pixels<4, kWidth, kStride>(line, lesser(x, width - 4));
      x += 4;
    } else if (left < 8 || (left % 7 == 0 && left % 8 != 0)) {
      convolve_pixels<7, kWidth, kStride>(line, lesser(x, width - 7));
      x += 7;
    } else {
      convolve_pixels<8, kWidth, kStride>(line, x);
      x += 8;
    }
  }
}

void convolve_any_line(const Line& line) {
  for (int64_t x = 0; x < line.stencil.output.width; ++x) convolve_pixel(line, x);
}

using LineFunction = void (*)(const Line&);

LineFunction choose_line_function(const Stencil& stencil) {
  const Slide& x = stencil.x;
  const bool is_usual = x.dilation == 1 && x.stride <= 2 && x.pad_begin <= x.size / 2 &&
                        x.reach(stencil.output.width) - x.pad_begin - stencil.input.width <= x.size / 2;
  if constexpr (kLanes > 1) {
    if (is_usual && stencil.channels >= kLanes && stencil.output.width >= 4) {
      if (x.size == 3) return x.stride == 1 ? convolve_line<3, 1> : convolve_line<3, 2>;
      if (x.size == 5) return x.stride == 1 ? convolve_line<5, 1> : convolve_line<5, 2>;
      if (x.size == 7) return x.stride == 1 ? convolve_line<7, 1> : convolve_line<7, 2>;
    }
  }
  return convolve_any_line;
}

}  // namespace

void depthwise(const Stencil& stencil, ConstRows weights, const Epilogue& epilogue) {
  const LineFunction convolve = choose_line_function(stencil);
  const float* inputs[kMaxStencilHeight];
  for (int64_t y = stencil.rows.begin; y < stencil.rows.end; ++y) {
    const Range taps = stencil.y.taps(y, {0, stencil.input.height});
    for (int64_t i = 0; i < taps.size(); ++i) {
      inputs[i] = stencil.input.row(stencil.y.start(y) + (taps.begin + i) * stencil.y.dilation);
    }
    const Rows output = {stencil.output.row(y), stencil.output.pixel_step};
    convolve({stencil, epilogue, inputs, taps.size(), {weights[taps.begin * stencil.x.size], weights.step}, output});
    activate(Activation(epilogue.activation).later, output, {stencil.output.width, stencil.channels});
  }
}

}  // namespace sporeling::kernels::SPORELING_ISA
