#include "course.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <random>

#include "../text.h"

namespace sporeling::cli {
namespace {

/// The order of std::shuffle differs between libraries, and a checkpoint must not.
void shuffle(std::vector<int64_t>& rows, uint64_t seed, uint64_t round) {
  std::seed_seq seeds = {seed, seed >> 32, round};
  std::mt19937_64 random(seeds);
  for (size_t left = rows.size(); left > 1; --left) std::swap(rows[left - 1], rows[random() % left]);
}

}  // namespace

Course::Course(int64_t rows, const Settings& settings) : settings_(settings), trained_(rows) {
  const int64_t held =
      settings.holdout > 0 ? std::max<int64_t>(std::llround(settings.holdout * static_cast<double>(rows)), 1) : 0;
  if (held >= rows) fail("--holdout {} leaves none of {} to train on", settings.holdout, counted(rows, "row"));
  batch_ = std::min(settings.batch, rows - held);
  std::iota(trained_.begin(), trained_.end(), 0);
  shuffle(trained_, settings.seed, 0);
  held_out_.assign(trained_.end() - held, trained_.end());
  trained_.resize(rows - held);
  std::ranges::sort(trained_);
}

std::vector<int64_t> Course::rows_from(int64_t step) const {
  std::vector<int64_t> rows = trained_;
  if (settings_.shuffles) shuffle(rows, settings_.seed, 1 + step / steps_per_epoch());
  return {rows.begin() + step % steps_per_epoch() * batch_, rows.end()};
}

double Course::last_epochs_loss(std::span<const CurvePoint> curve) const {
  double sum = 0;
  int64_t left = std::ssize(trained_);
  for (const CurvePoint& point : curve.last(steps_per_epoch())) {
    sum += point.loss * static_cast<double>(std::min(left, batch_));
    left -= batch_;
  }
  return sum / static_cast<double>(trained_.size());
}

std::vector<int64_t> Course::position_after(std::span<const CurvePoint> curve) const {
  std::vector<int64_t> position = {std::ssize(trained_), std::ssize(held_out_), batch_, settings_.shuffles ? 1 : 0,
                                   static_cast<int64_t>(settings_.seed)};
  for (const CurvePoint& point : curve) position.push_back(std::bit_cast<int64_t>(point));
  return position;
}

std::vector<CurvePoint> Course::curve_at(std::span<const int64_t> position) const {
  const std::vector<int64_t> own = position_after({});
  if (position.size() < own.size()) fail("the checkpoint was not saved by this command");
  if (!std::ranges::equal(own, position.first(own.size()))) {
    fail("the checkpoint is of a run on {} rows with {} held out, --batch {}{} and --seed {}", position[0], position[1],
         position[2], position[3] != 0 ? "" : ", --no-shuffle", static_cast<uint64_t>(position[4]));
  }
  std::vector<CurvePoint> curve;
  for (const int64_t bits : position.subspan(own.size())) curve.push_back(std::bit_cast<CurvePoint>(bits));
  return curve;
}

}  // namespace sporeling::cli
