#pragma once

#include <span>
#include <string>

namespace sporeling::cli {

/// One step of training.
struct CurvePoint {
  float loss = 0;
  float learning_rate = 0;
};

/// As CSV or SVG, by the extension.
void write_curve(const std::string& path, std::span<const CurvePoint> points, int64_t steps_per_epoch);

}  // namespace sporeling::cli
