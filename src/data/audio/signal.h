#pragma once

#include <cmath>
#include <numbers>

#include "data/core/operation.h"
#include "include/dataset/constants.h"

namespace sporeling::data {

inline constexpr double kPi = std::numbers::pi;

using Values = std::span<double>;

/// `change` is given a float64 copy, which it may alter, of at least `rank` axes and one element. A float64 result goes
/// back to the input's precision.
Step on_signals(int rank, std::function<Tensor(const Tensor&, Random&)> change);

/// `change` fills one result from each entry of the last `rank` axes, whose extents become `extents`.
Tensor map_entries(const Tensor& signal, int rank, const Shape& extents,
                   const std::function<void(Values from, Values to)>& change);

Step on_samples(std::function<double(double)> change);

/// Of a signal that goes on past its ends, with zeros for `kConstant`.
double sample_at(Values signal, int64_t position, mindspore::dataset::BorderType border);

/// Kaiser's window, for x from -1 to 1.
inline double kaiser(double x, double beta) {
  return std::cyl_bessel_i(0.0, beta * std::sqrt(std::max(0.0, 1 - x * x))) / std::cyl_bessel_i(0.0, beta);
}

struct Sound {
  Tensor waveform;
  int32_t sample_rate;
};

Sound read_sound(const std::string& path);

}  // namespace sporeling::data
