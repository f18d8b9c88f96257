#include "data/audio/signal.h"
#include "include/dataset/audio.h"

namespace mindspore::dataset::audio {

using namespace sporeling::data;
using sporeling::Tensor;

namespace {

int64_t whole_rate(float rate) {
  check(within(rate, 1, kLargest, "a sample rate") == std::floor(rate), "a sample rate must be a whole number");
  return static_cast<int64_t>(rate);
}

/// `to` new samples take the time of `from` old ones, so there are that many sets of weights. `window` takes -1 to 1.
Step resample(int64_t from, int64_t to, double crossings, double rolloff, const std::function<double(double)>& window) {
  const double cutoff = rolloff * static_cast<double>(std::min(from, to)) / static_cast<double>(from);
  const auto reach = static_cast<int64_t>(std::min(std::ceil(crossings / cutoff), 1e9));
  const int64_t taps = 2 * reach + 1;
  check(to * taps <= 1 << 26, "the filter for those rates is too large");
  std::vector<double> weights(to * taps);
  for (int64_t i = 0; i < to * taps; ++i) {
    const double lead =
        static_cast<double>(i / taps * from % to) / static_cast<double>(to);  // NOLINT(bugprone-integer-division)
    const double x = (static_cast<double>(i % taps - reach) - lead) * cutoff;
    if (std::abs(x) < crossings)
      weights[i] = cutoff * window(x / crossings) * (x == 0 ? 1 : std::sin(kPi * x) / (kPi * x));
  }
  return on_signals(1, [=](const Tensor& signal, Random&) {
    const int64_t length = signal.shape().back();
    return map_entries(signal, 1, {(length * to + from - 1) / from}, [&](Values x, Values y) {
      for (int64_t t = 0; t < std::ssize(y); ++t) {
        const int64_t first = t * from / to - reach;
        const double* phase = &weights[t % to * taps];
        for (int64_t k = std::max<int64_t>(0, -first); k < std::min(taps, length - first); ++k)
          y[t] += phase[k] * x[first + k];
      }
    });
  });
}

}  // namespace

Resample::Resample(float orig_freq, float new_freq, ResampleMethod resample_method, int32_t lowpass_filter_width,
                   float rolloff, float beta)
    : TensorTransform(transform("Resample", [&] {
        const int64_t from = whole_rate(orig_freq);
        const int64_t to = whole_rate(new_freq);
        within(resample_method, 0, 1, "the method");
        within(lowpass_filter_width, 1, kLargest, "the filter's width");
        within(rolloff, 1e-6, 1, "the roll-off");
        within(beta, 0, 500, "beta");
        if (from == to) return on_samples([](double x) { return x; });
        return resample(
            from / std::gcd(from, to), to / std::gcd(from, to), lowpass_filter_width, rolloff, [&](double x) {
              return resample_method == ResampleMethod::kKaiserWindow ? kaiser(x, beta) : 0.5 + 0.5 * std::cos(kPi * x);
            });
      })) {}

}  // namespace mindspore::dataset::audio
