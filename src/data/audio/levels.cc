// Transforms that round samples to a few levels.

#include "data/audio/signal.h"
#include "include/dataset/audio.h"

namespace mindspore::dataset::audio {

using namespace sporeling::data;
using sporeling::Tensor;

namespace {

double mu_of(int32_t levels) { return within(levels, 2, INT32_MAX, "the number of levels") - 1; }

/// As torchaudio has it: a triangle over the whole length, or one offset that is made of samples drawn from the signal.
void dither(Values from, Values to, DensityFunction density, bool shapes_noise, Random& random) {
  constexpr double kUp = 32766;
  constexpr double kDown = 32768;
  const auto drawn = [&] { return from[random.below(std::ssize(from))]; };
  double offset = density == kRPDF ? drawn() - 0.5 : 0;
  if (density == kGPDF) offset = (drawn() + drawn() + drawn() + drawn() + drawn() + drawn() + drawn() - 3) / 6;
  double error = 0;
  for (size_t t = 0; t < from.size(); ++t) {
    if (density == kTPDF) offset = 1 - std::abs(2 * static_cast<double>(t) / static_cast<double>(from.size()) - 1);
    const double rounded = std::nearbyint(from[t] * kUp + offset) / kDown;
    to[t] = rounded + error;
    if (shapes_noise) error = rounded - from[t];
  }
}

}  // namespace

MuLawEncoding::MuLawEncoding(int32_t quantization_channels)
    : TensorTransform(transform("MuLawEncoding", [&] {
        return on_signals(0, [mu = mu_of(quantization_channels)](const Tensor& signal, Random&) {
          for (double& x : signal.elements<double>())
            x = (std::copysign(std::log1p(mu * std::abs(x)) / std::log1p(mu), x) + 1) / 2 * mu + 0.5;
          return cast(signal, sporeling::DType::kI32);
        });
      })) {}

MuLawDecoding::MuLawDecoding(int32_t quantization_channels)
    : TensorTransform(transform("MuLawDecoding", [&] {
        return on_samples([mu = mu_of(quantization_channels)](double code) {
          const double x = 2 * code / mu - 1;
          return std::copysign(std::expm1(std::abs(x) * std::log1p(mu)) / mu, x);
        });
      })) {}

Dither::Dither(DensityFunction density_function, bool noise_shaping)
    : TensorTransform(transform("Dither", [&] {
        within(density_function, 0, 2, "the density");
        return on_signals(1, [=](const Tensor& signal, Random& random) {
          return map_entries(signal, 1, {signal.shape().back()}, [&](Values from, Values to) {
            dither(from, to, density_function, noise_shaping, random);
          });
        });
      })) {}

}  // namespace mindspore::dataset::audio
