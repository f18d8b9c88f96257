// The biquads' coefficients are those of Robert Bristow-Johnson's Audio EQ Cookbook, and of SoX for the rest.

#include <complex>

#include "data/audio/signal.h"
#include "include/dataset/audio.h"

namespace sporeling::data {
namespace {

using Coefficients = std::vector<double>;

Step filter(const Coefficients& b, const Coefficients& a, bool clamps = true) {
  check(!a.empty() && a.size() == b.size(), "there must be as many numerators as denominators, and at least one");
  check(a[0] != 0, "the first denominator is zero");
  return on_signals(1, [=](const Tensor& signal, Random&) {
    return map_entries(signal, 1, {signal.shape().back()}, [&](Values x, Values y) {
      for (size_t t = 0; t < x.size(); ++t) {
        double sum = b[0] * x[t];
        for (size_t k = 1; k < a.size() && k <= t; ++k) sum += b[k] * x[t - k] - a[k] * y[t - k];
        y[t] = sum / a[0];
      }
      if (!clamps) return;
      for (double& sample : y) sample = std::clamp(sample, -1.0, 1.0);
    });
  });
}

/// A frequency and a bandwidth, in the cookbook's terms.
struct Corner {
  Corner(int32_t sample_rate, double frequency, double q)
      : angle(2 * kPi * within(frequency, 0, kLargest, "the frequency") /
              within(sample_rate, 1, kLargest, "the sample rate")),
        cos(std::cos(angle)),
        alpha(std::sin(angle) / 2 / within(q, 1e-9, kLargest, "Q")) {}

  Step with_numerators(const Coefficients& b) const { return filter(b, {1 + alpha, -2 * cos, 1 - alpha}); }

  double angle;
  double cos;
  double alpha;
};

double amplitude_of(double gain) { return std::pow(10, within(gain, -1000, 1000, "the gain") / 40); }

/// `side` is 1 to change the low frequencies, and -1 the high.
Step shelf(const Corner& corner, double gain, double side) {
  const double a = amplitude_of(gain);
  const double slope = 2 * std::sqrt(a) * corner.alpha;
  const double less = side * (a - 1) * corner.cos;
  const double more = side * (a + 1) * corner.cos;
  return filter({a * (a + 1 - less + slope), 2 * side * a * (a - 1 - more), a * (a + 1 - less - slope)},
                {a + 1 + less + slope, -2 * side * (a - 1 + more), a + 1 + less - slope});
}

Step resonator(const Corner& corner, double q, bool is_for_noise) {
  const double a2 = std::exp(-corner.angle / q);
  const double a1 = -4 * a2 / (1 + a2) * corner.cos;
  const double b0 = is_for_noise ? std::sqrt(((1 + a2) * (1 + a2) - a1 * a1) * (1 - a2) / (1 + a2))
                                 : std::sqrt(1 - a1 * a1 / (4 * a2)) * (1 - a2);
  return filter({b0, 0, 0}, {1, a1, a2});
}

Step deemphasis(int32_t sample_rate) {
  check(sample_rate == 44100 || sample_rate == 48000, "the sample rate must be 44100 or 48000");
  const auto [frequency, slope, gain] =
      sample_rate == 44100 ? std::array{5283.0, 0.4845, -9.477} : std::array{5356.0, 0.479, -9.62};
  const double a = amplitude_of(gain);
  return shelf({sample_rate, frequency, 1 / std::sqrt((a + 1 / a) * (1 / slope - 1) + 2)}, gain, -1);
}

Step riaa(int32_t sample_rate) {
  const std::map<int32_t, std::array<double, 4>> zeros_and_poles = {
      {44100, {-0.2014898, 0.9233820, 0.7083149, 0.9924091}},
      {48000, {-0.1766069, 0.9321590, 0.7396325, 0.9931330}},
      {88200, {-0.1168735, 0.9648312, 0.8590646, 0.9964002}},
      {96000, {-0.1141486, 0.9676817, 0.8699137, 0.9966946}}};
  check(zeros_and_poles.contains(sample_rate), "the sample rate must be 44100, 48000, 88200 or 96000");
  const auto [z0, z1, p0, p1] = zeros_and_poles.at(sample_rate);
  const std::complex<double> kilohertz = std::polar(1.0, 2 * kPi * 1000 / sample_rate);
  const double gain = std::abs((kilohertz - p0) * (kilohertz - p1) / ((kilohertz - z0) * (kilohertz - z1)));
  return filter({gain, -gain * (z0 + z1), gain * z0 * z1}, {1, -(p0 + p1), p0 * p1});
}

}  // namespace
}  // namespace sporeling::data

namespace mindspore::dataset::audio {

using namespace sporeling::data;

LFilter::LFilter(const std::vector<float>& a_coeffs, const std::vector<float>& b_coeffs, bool clamp)
    : TensorTransform(transform("LFilter", [&] {
        return filter({b_coeffs.begin(), b_coeffs.end()}, {a_coeffs.begin(), a_coeffs.end()}, clamp);
      })) {}

Biquad::Biquad(float b0, float b1, float b2, float a0, float a1, float a2)
    : TensorTransform(transform("Biquad", [&] {
        return filter({b0, b1, b2}, {a0, a1, a2});
      })) {}

AllpassBiquad::AllpassBiquad(int32_t sample_rate, float central_freq, float Q)
    : TensorTransform(transform("AllpassBiquad", [&] {
        const Corner c(sample_rate, central_freq, Q);
        return c.with_numerators({1 - c.alpha, -2 * c.cos, 1 + c.alpha});
      })) {}

BandBiquad::BandBiquad(int32_t sample_rate, float central_freq, float Q, bool noise)
    : TensorTransform(transform("BandBiquad", [&] {
        return resonator({sample_rate, central_freq, Q}, Q, noise);
      })) {}

BandpassBiquad::BandpassBiquad(int32_t sample_rate, float central_freq, float Q, bool const_skirt_gain)
    : TensorTransform(transform("BandpassBiquad", [&] {
        const Corner c(sample_rate, central_freq, Q);
        const double peak = const_skirt_gain ? Q * c.alpha : c.alpha;
        return c.with_numerators({peak, 0, -peak});
      })) {}

BandrejectBiquad::BandrejectBiquad(int32_t sample_rate, float central_freq, float Q)
    : TensorTransform(transform("BandrejectBiquad", [&] {
        const Corner c(sample_rate, central_freq, Q);
        return c.with_numerators({1, -2 * c.cos, 1});
      })) {}

BassBiquad::BassBiquad(int32_t sample_rate, float gain, float central_freq, float Q)
    : TensorTransform(transform("BassBiquad", [&] {
        return shelf({sample_rate, central_freq, Q}, gain, 1);
      })) {}

DeemphBiquad::DeemphBiquad(int32_t sample_rate)
    : TensorTransform(transform("DeemphBiquad", [&] { return deemphasis(sample_rate); })) {}

EqualizerBiquad::EqualizerBiquad(int32_t sample_rate, float center_freq, float gain, float Q)
    : TensorTransform(transform("EqualizerBiquad", [&] {
        const Corner c(sample_rate, center_freq, Q);
        const double a = amplitude_of(gain);
        return filter({1 + c.alpha * a, -2 * c.cos, 1 - c.alpha * a}, {1 + c.alpha / a, -2 * c.cos, 1 - c.alpha / a});
      })) {}

HighpassBiquad::HighpassBiquad(int32_t sample_rate, float cutoff_freq, float Q)
    : TensorTransform(transform("HighpassBiquad", [&] {
        const Corner c(sample_rate, cutoff_freq, Q);
        return c.with_numerators({(1 + c.cos) / 2, -1 - c.cos, (1 + c.cos) / 2});
      })) {}

LowpassBiquad::LowpassBiquad(int32_t sample_rate, float cutoff_freq, float Q)
    : TensorTransform(transform("LowpassBiquad", [&] {
        const Corner c(sample_rate, cutoff_freq, Q);
        return c.with_numerators({(1 - c.cos) / 2, 1 - c.cos, (1 - c.cos) / 2});
      })) {}

RiaaBiquad::RiaaBiquad(int32_t sample_rate)
    : TensorTransform(transform("RiaaBiquad", [&] { return riaa(sample_rate); })) {}

TrebleBiquad::TrebleBiquad(int32_t sample_rate, float gain, float central_freq, float Q)
    : TensorTransform(transform("TrebleBiquad", [&] {
        return shelf({sample_rate, central_freq, Q}, gain, -1);
      })) {}

}  // namespace mindspore::dataset::audio
