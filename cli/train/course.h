#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "curve.h"

namespace sporeling::cli {

/// Which rows each step of a run takes.
class Course {
 public:
  struct Settings {
    int64_t batch = 32;
    double holdout = 0;
    bool shuffles = true;
    uint64_t seed = 0;
  };

  Course(int64_t rows, const Settings& settings);

  int64_t batch() const { return batch_; }
  int64_t steps_per_epoch() const { return (std::ssize(trained_) + batch_ - 1) / batch_; }
  const std::vector<int64_t>& held_out() const { return held_out_; }

  /// Those of this step, and of the later ones of its epoch.
  std::vector<int64_t> rows_from(int64_t step) const;

  /// The mean over the rows of the epoch that `curve` ends with.
  double last_epochs_loss(std::span<const CurvePoint> curve) const;

  /// What a checkpoint keeps of a run that has come so far.
  std::vector<int64_t> position_after(std::span<const CurvePoint> curve) const;
  /// Fails for the position of another course.
  std::vector<CurvePoint> curve_at(std::span<const int64_t> position) const;

 private:
  Settings settings_;
  int64_t batch_ = 0;
  std::vector<int64_t> trained_;
  std::vector<int64_t> held_out_;
};

}  // namespace sporeling::cli
