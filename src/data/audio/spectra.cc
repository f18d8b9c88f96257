#include <kissfft/kissfft.hh>

#include "data/audio/signal.h"
#include "include/dataset/audio.h"

namespace sporeling::data {
namespace {

using namespace mindspore::dataset;

constexpr int kLongestFrame = 1 << 16;

/// Periodic: `x` runs from 0 up to 1.
double window_at(WindowType type, double x) {
  const double cosine = std::cos(2 * kPi * x);
  if (type == WindowType::kBartlett) return 1 - std::abs(2 * x - 1);
  if (type == WindowType::kBlackman) return 0.42 - 0.5 * cosine + 0.08 * std::cos(4 * kPi * x);
  if (type == WindowType::kHamming) return 0.54 - 0.46 * cosine;
  return type == WindowType::kHann ? 0.5 - 0.5 * cosine : kaiser(2 * x - 1, 12);
}

std::vector<double> window_of(WindowType type, int size, int length, bool normalized) {
  within(type, 0, 4, "the window");
  std::vector<double> window(size);
  for (int i = 0; i < length; ++i)
    window[(size - length) / 2 + i] = length == 1 ? 1 : window_at(type, 1.0 * i / length);
  const double norm = normalized ? std::sqrt(std::inner_product(window.begin(), window.end(), window.begin(), 0.0)) : 1;
  for (double& weight : window) weight /= norm;
  return window;
}

Step spectrogram(int size, int length, int hop, int pad, WindowType type, double power, bool normalized, bool center,
                 BorderType border, bool onesided) {
  within(size, 1, kLongestFrame, "n_fft");
  length = within(length, 0, size, "the window's length") != 0 ? length : size;
  hop = within(hop, 0, kLargest, "the hop") != 0 ? hop : std::max(length / 2, 1);
  within(pad, 0, kLargest, "the padding");
  within(power, 0, kLargest, "the power");
  within(border, 0, 3, "the padding mode");
  const int64_t margin = center ? size / 2 : 0;
  const int64_t bins = onesided ? size / 2 + 1 : size;
  return on_signals(1, [=, window = window_of(type, size, length, normalized), planned = kissfft<double>(size, false)](
                           const Tensor& signal, Random&) {
    std::vector<double> padded(signal.shape().back() + 2 * int64_t{pad});
    expect(std::ssize(padded) + 2 * margin >= size, "the waveform is shorter than n_fft, which is ", size);
    const int64_t frames = (std::ssize(padded) + 2 * margin - size) / hop + 1;
    const kissfft<double> fft = planned;  // It has scratch memory, which threads cannot share.
    std::vector<std::complex<double>> frame(size);
    std::vector<std::complex<double>> spectrum(size);
    return map_entries(
        signal, 1, power == 0 ? Shape{bins, frames, 2} : Shape{bins, frames}, [&](Values from, Values to) {
          std::ranges::copy(from, padded.begin() + pad);
          for (int64_t t = 0; t < frames; ++t) {
            for (int i = 0; i < size; ++i) frame[i] = window[i] * sample_at(padded, t * hop + i - margin, border);
            fft.transform(frame.data(), spectrum.data());
            for (int64_t bin = 0, at = t; bin < bins; ++bin, at += frames) {
              if (power != 0) {
                to[at] = power == 2 ? std::norm(spectrum[bin]) : std::pow(std::abs(spectrum[bin]), power);
              } else {
                to[2 * at] = spectrum[bin].real();
                to[2 * at + 1] = spectrum[bin].imag();
              }
            }
          }
        });
  });
}

/// Each of `count` new rows of a spectrogram is a weighted sum of its `rows`.
Step mix_rows(int64_t count, int64_t rows, const std::function<double(int64_t to, int64_t from)>& weight_of) {
  check(count * rows <= 1 << 26, "there are too many bands");
  std::vector<std::tuple<int64_t, int64_t, double>> terms;
  for (int64_t i = 0; i < count * rows; ++i) {
    if (const double weight = weight_of(i / rows, i % rows); weight != 0)
      terms.emplace_back(i / rows, i % rows, weight);
  }
  return on_signals(2, [=](const Tensor& signal, Random&) {
    const int64_t frames = signal.shape().back();
    expect(signal.shape()[signal.shape().rank() - 2] == rows, "the input must have ", rows, " frequencies, but is ",
           signal.shape());
    return map_entries(signal, 2, {count, frames}, [&](Values from, Values to) {
      for (const auto& [target, source, weight] : terms) {
        for (int64_t t = 0; t < frames; ++t) to[target * frames + t] += weight * from[source * frames + t];
      }
    });
  });
}

// Slaney's scale is linear up to 1000 Hz, which is 15 mels, and then takes 27 mels for each factor of 6.4.
double to_mels(double hertz, MelType type) {
  if (type == MelType::kHtk) return 2595 * std::log10(1 + hertz / 700);
  return hertz < 1000 ? hertz * 0.015 : 15 + 27 * std::log(hertz / 1000) / std::log(6.4);
}

double to_hertz(double mels, MelType type) {
  if (type == MelType::kHtk) return 700 * (std::pow(10, mels / 2595) - 1);
  return mels < 15 ? mels / 0.015 : 1000 * std::pow(6.4, (mels - 15) / 27);
}

Step mel_scale_of(int bands, int sample_rate, double low, double high, int bins, NormType norm, MelType type) {
  const int highest = within(sample_rate, 1, kLargest, "the sample rate") / 2;
  if (within(high, 0, kLargest, "f_max") == 0) high = highest;
  check(low >= 0 && low < high, "f_min must be from 0 up to f_max");
  within(bins, 2, kLongestFrame, "the number of frequencies");
  within(norm, 0, 1, "the norm");
  within(type, 0, 1, "the mel scale");
  std::vector<double> edges(within(bands, 1, kLongestFrame, "the number of bands") + 2);
  for (int i = 0; i < bands + 2; ++i)
    edges[i] = to_hertz(std::lerp(to_mels(low, type), to_mels(high, type), i / (bands + 1.0)), type);
  return mix_rows(bands, bins, [&](int64_t band, int64_t bin) {
    const double hertz = static_cast<double>(highest * bin) / (bins - 1);
    const double* edge = &edges[band];
    const double height = std::min((hertz - edge[0]) / (edge[1] - edge[0]), (edge[2] - hertz) / (edge[2] - edge[1]));
    return std::max(height, 0.0) * (norm == NormType::kSlaney ? 2 / (edge[2] - edge[0]) : 1);
  });
}

Step decibels(double factor, double reference, double least, double range) {
  check(reference > 0 && least > 0 && range >= 0,
        "the reference and the least value must be positive, and top_db not negative");
  return on_signals(2, [=](const Tensor& signal, Random&) {
    const int rank = signal.shape().rank();
    const Shape group = signal.shape().slice(std::max(rank - 3, 0), rank);
    return map_entries(signal, group.rank(), group, [&](Values from, Values to) {
      for (size_t i = 0; i < to.size(); ++i)
        to[i] = factor * std::log10(std::max(from[i], least) / std::max(reference, least));
      const double floor = std::ranges::max(to) - range;
      for (double& value : to) value = std::max(value, floor);
    });
  });
}

Step cosine_transform(int count, int size, NormMode norm) {
  within(norm, 0, 1, "the norm");
  return mix_rows(within(count, 1, size, "the number of coefficients"), size, [&](int64_t k, int64_t n) {
    const double scale = norm == NormMode::kNone ? 2 : std::sqrt((k == 0 ? 1.0 : 2.0) / size);
    return scale * std::cos(kPi * static_cast<double>((2 * n + 1) * k) / (2 * size));
  });
}

}  // namespace
}  // namespace sporeling::data

namespace mindspore::dataset::audio {

using namespace sporeling::data;
using sporeling::Tensor;

Spectrogram::Spectrogram(int32_t n_fft, int32_t win_length, int32_t hop_length, int32_t pad, WindowType window,
                         float power, bool normalized, bool center, BorderType pad_mode, bool onesided)
    : TensorTransform(transform("Spectrogram", [&] {
        return spectrogram(n_fft, win_length, hop_length, pad, window, power, normalized, center, pad_mode, onesided);
      })) {}

MelScale::MelScale(int32_t n_mels, int32_t sample_rate, float f_min, float f_max, int32_t n_stft, NormType norm,
                   MelType mel_type)
    : TensorTransform(transform(
          "MelScale", [&] { return mel_scale_of(n_mels, sample_rate, f_min, f_max, n_stft, norm, mel_type); })) {}

MelSpectrogram::MelSpectrogram(int32_t sample_rate, int32_t n_fft, int32_t win_length, int32_t hop_length, float f_min,
                               float f_max, int32_t pad, int32_t n_mels, WindowType window, float power,
                               bool normalized, bool center, BorderType pad_mode, bool onesided, NormType norm,
                               MelType mel_scale)
    : TensorTransform(transform("MelSpectrogram", [&] {
        check(power > 0 && onesided, "the spectrogram must be one-sided, and its power positive");
        return in_turn(
            {spectrogram(n_fft, win_length, hop_length, pad, window, power, normalized, center, pad_mode, onesided),
             mel_scale_of(n_mels, sample_rate, f_min, f_max, n_fft / 2 + 1, norm, mel_scale)});
      })) {}

MFCC::MFCC(int32_t sample_rate, int32_t n_mfcc, int32_t dct_type, NormMode norm, bool log_mels, int32_t n_fft,
           int32_t win_length, int32_t hop_length, float f_min, float f_max, int32_t pad, int32_t n_mels,
           WindowType window, float power, bool normalized, bool center, BorderType pad_mode, bool onesided,
           NormType norm_mel, MelType mel_scale)
    : TensorTransform(transform("MFCC", [&] {
        check(dct_type == 2, "the type of cosine transform must be 2");
        const MelSpectrogram mels(sample_rate, n_fft, win_length, hop_length, f_min, f_max, pad, n_mels, window, power,
                                  normalized, center, pad_mode, onesided, norm_mel, mel_scale);
        const Step logarithm =
            log_mels ? on_samples([](double x) { return std::log(x + 1e-6); }) : decibels(10, 1, 1e-10, 80);
        return in_turn({step_of(detail::Parsed::Of(&mels)), logarithm, cosine_transform(n_mfcc, n_mels, norm)});
      })) {}

AmplitudeToDB::AmplitudeToDB(ScaleType stype, float ref_value, float amin, float top_db)
    : TensorTransform(transform("AmplitudeToDB", [&] {
        return decibels(within(stype, 0, 1, "the scale") == ScaleType::kPower ? 10 : 20, ref_value, amin, top_db);
      })) {}

ComputeDeltas::ComputeDeltas(int32_t win_length, BorderType pad_mode)
    : TensorTransform(transform("ComputeDeltas", [&] {
        const int reach = (within(win_length, 3, kLongestFrame, "the window's length") - 1) / 2;
        within(pad_mode, 0, 3, "the padding mode");
        const double squares = reach * (reach + 1.0) * (2 * reach + 1) / 3;
        return on_signals(2, [=](const Tensor& signal, Random&) {
          return map_entries(signal, 1, {signal.shape().back()}, [&](Values from, Values to) {
            for (int64_t t = 0; t < std::ssize(to); ++t) {
              for (int k = -reach; k <= reach; ++k) to[t] += k * sample_at(from, t + k, pad_mode) / squares;
            }
          });
        });
      })) {}

}  // namespace mindspore::dataset::audio
