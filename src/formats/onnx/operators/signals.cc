#include <numbers>

#include "formats/onnx/operator_table.h"
#include "formats/onnx/tensors.h"
#include "ir/ops/numerics.h"

namespace sporeling::onnx {
namespace {

using enum UnaryKind;

ValueId as_count(const Call& call, size_t index) { return call.flat(call.cast(call.input(index), DType::kI64)); }

/// The frequencies of a real signal of this length that the others do not repeat.
ValueId distinct_bins(const Call& call, ValueId length) { return call.shifted(call.div(length, call.integer(2)), 1); }

/// Along the last axis but one. The last has a real part, and perhaps an imaginary one.
ValueId transform(const Call& call, ValueId x, bool inverse, bool is_one_sided) {
  const int axis = call.rank(x) - 2;
  const ValueId y = call.emit(Fourier{inverse}, {call.fitted(x, axis + 1, call.integers({2}))});
  return is_one_sided ? call.slice_between(y, axis, call.integers({0}), distinct_bins(call, call.extent(x, axis))) : y;
}

/// The real signal of this length whose lower frequencies are x.
ValueId inverse_of_half(const Call& call, ValueId x, ValueId length) {
  const int axis = call.rank(x) - 2;
  const ValueId bins = call.iota(length);
  const ValueId mirrored = call.sub(length, bins);
  const ValueId half = call.fitted(call.fitted(x, axis + 1, call.integers({2})), axis, distinct_bins(call, length));
  const ValueId whole = call.gather(half, call.min(bins, mirrored), axis);
  const ValueId conjugate = call.mul(whole, call.list(call.dtype(x), std::vector<double>{1, -1}));
  const ValueId spectrum = call.select(call.unsqueeze(call.less(mirrored, bins), {1}), conjugate, whole);
  return call.slice(transform(call, spectrum, true, false), axis + 1, 0, 1);
}

ValueId dft(Call& call) {
  const int rank = call.rank(call.input(0));
  const int axis = call.has_input(2) ? checked_axis(call.known_integer(call.input(2)), rank)
                                     : call.axis(call.opset() < 20 ? 1 : -2, rank);
  require(axis < rank - 1, "its last axis holds the parts of a number, and cannot be transformed");
  const ValueId x = call.move_axis(call.input(0), axis, rank - 2);
  const bool inverse = call.attributes().flag("inverse");
  const bool is_one_sided = call.attributes().flag("onesided");
  const ValueId given = call.extent(x, rank - 2);
  const ValueId usual = inverse && is_one_sided ? call.scaled(call.shifted(given, -1), 2) : given;
  const ValueId length = call.has_input(1) ? as_count(call, 1) : usual;
  const ValueId y = inverse && is_one_sided ? inverse_of_half(call, x, length)
                                            : transform(call, call.fitted(x, rank - 2, length), inverse, is_one_sided);
  return call.move_axis(y, rank - 2, axis);
}

ValueId stft(Call& call) {
  const ValueId signal = call.rank(call.input(0)) == 2 ? call.unsqueeze(call.input(0), {2}) : call.input(0, 3);
  const ValueId step = as_count(call, 1);
  const ValueId length = call.has_input(2)   ? call.extent(call.input(2, 1), 0)
                         : call.has_input(3) ? as_count(call, 3)
                                             : call.extent(signal, 1);
  const ValueId count = call.div(call.add(call.sub(call.extent(signal, 1), length), step), step);
  ValueId frames =
      call.gather(signal, call.add(call.unsqueeze(call.mul(call.iota(count), step), {1}), call.iota(length)), 1);
  if (call.has_input(2)) frames = call.mul(frames, call.unsqueeze(call.input(2), {1}));
  return transform(call, frames, false, call.attributes().flag("onesided", true));
}

ValueId as_output_type(const Call& call, ValueId x) {
  return call.cast(x, to_dtype(call.attributes().integer("output_datatype", 1)));
}

/// a - b cos(t) + c cos(2 t)
ValueId cosine_window(const Call& call, double a, double b, double c) {
  const ValueId size = call.cast(call.as_scalar(call.input(0)), DType::kF64);
  const ValueId turns = call.div(call.cast(call.iota(call.input(0)), DType::kF64),
                                 call.shifted(size, call.attributes().flag("periodic", true) ? 0 : -1));
  const auto wave = [&](double factor, double cycles) {
    return call.scaled(call.unary(kCos, call.scaled(turns, 2 * std::numbers::pi * cycles)), factor);
  };
  return as_output_type(call, call.shifted(call.sub(wave(c, 2), wave(b, 1)), a));
}

ValueId hann(Call& call) { return cosine_window(call, 0.5, 0.5, 0); }
ValueId hamming(Call& call) { return cosine_window(call, 25.0 / 46, 21.0 / 46, 0); }
ValueId blackman(Call& call) { return cosine_window(call, 0.42, 0.5, 0.08); }

ValueId mel_weights(Call& call) {
  const auto real = [&](size_t index) { return call.cast(call.as_scalar(call.input(index)), DType::kF64); };
  // Evenly spaced mels are evenly spaced in any multiple of this logarithm.
  const auto pitch = [&](size_t index) {
    return call.unary(kLog, call.shifted(call.scaled(real(index), 1.0 / 700), 1));
  };
  const ValueId edge_count = call.shifted(real(0), 2);
  const ValueId steps = call.cast(call.iota(call.shifted(as_count(call, 0), 2)), DType::kF64);
  const ValueId pitches = call.add(call.mul(steps, call.div(call.sub(pitch(4), pitch(3)), edge_count)), pitch(3));
  const ValueId hertz = call.scaled(call.shifted(call.unary(kExp, pitches), -1), 700);
  const ValueId edges = call.unary(kFloor, call.div(call.mul(hertz, call.shifted(real(1), 1)), real(2)));

  const ValueId bins = call.unsqueeze(call.cast(call.iota(distinct_bins(call, as_count(call, 1))), DType::kF64), {1});
  const ValueId peaks = call.slice(edges, 0, 1, -1);
  const ValueId feet =
      call.select(call.less(bins, peaks), call.slice(edges, 0, 0, -2), call.slice(edges, 0, 2, INT64_MAX));
  const ValueId distance = call.div(call.unary(kAbs, call.sub(bins, peaks)),
                                    call.max(call.unary(kAbs, call.sub(peaks, feet)), call.scalar_like(bins, 1)));
  return as_output_type(call, call.max(call.sub(call.scalar_like(bins, 1), distance), call.scalar_like(bins, 0)));
}

constexpr Operator kOperators[] = {
    {"BlackmanWindow", 1, blackman, "output_datatype periodic"}, {"DFT", 3, dft, "axis inverse onesided"},
    {"HammingWindow", 1, hamming, "output_datatype periodic"},   {"HannWindow", 1, hann, "output_datatype periodic"},
    {"MelWeightMatrix", 5, mel_weights, "output_datatype"},      {"STFT", 4, stft, "onesided"},
};

}  // namespace

std::span<const Operator> signal_operators() { return kOperators; }

}  // namespace sporeling::onnx
