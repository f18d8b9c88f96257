#include "train/descent.h"

#include <cmath>
#include <numeric>

#include "runtime/split.h"

namespace sporeling::train {

void set_coefficients(kernels::Descent& descent, const Update& update, const Numbers& numbers, int64_t count) {
  using enum Update::Rule;
  const double rate = numbers[Update::kRate];
  descent.beta1 = numbers[Update::kBeta1];
  descent.step = numbers[Update::kRate];
  if (update.rule == kAdamW || update.rule == kUncorrectedAdamW) {
    descent.retention = static_cast<float>(1 - rate * numbers[Update::kDecay]);
  } else {
    descent.decay = numbers[Update::kDecay];
  }
  if (update.rule == kSgd) {
    if (descent.beta1 == 0) descent.first = nullptr;
    descent.first_share = 1 - numbers[Update::kBeta2];
    descent.look_ahead = update.is_nesterov ? 1 : 0;
    return;
  }
  descent.beta2 = numbers[Update::kBeta2];
  descent.first_share = 1 - descent.beta1;
  descent.second_share = 1 - descent.beta2;
  descent.look_ahead = update.is_nesterov ? descent.first_share : 0;
  descent.epsilon = numbers[Update::kEpsilon];
  if (update.rule == kAdamWithPowers) {
    descent.step =
        static_cast<float>(rate * std::sqrt(1.0 - numbers[Update::kPower2]) / (1.0 - numbers[Update::kPower1]));
  } else if (update.rule != kUncorrectedAdamW) {
    descent.step = static_cast<float>(rate / (1 - std::pow(double{descent.beta1}, count)));
    descent.root_scale = static_cast<float>(1 / std::sqrt(1 - std::pow(double{descent.beta2}, count)));
  }
}

Descender::Descender(std::span<const int64_t> counts) {
  constexpr int64_t kLength = 16 << 10;
  for (size_t i = 0; i < counts.size(); ++i) {
    for (int64_t first = 0; first < counts[i]; first += kLength)
      pieces_.push_back({i, {first, std::min(first + kLength, counts[i])}});
  }
  squares_.resize(pieces_.size());
}

float* Descender::Piece::start_in(Tensors tensors) const {
  return reinterpret_cast<float*>(tensors[tensor].bytes()) + range.begin;
}

void Descender::descend(Team& team, const kernels::Kernels& kernels, std::span<const kernels::Descent> descents) const {
  team.run(std::ssize(pieces_),
           [&](int64_t i, int) { kernels.descend(descents[pieces_[i].tensor], pieces_[i].range); });
}

void Descender::add_to(Team& team, const kernels::Kernels& kernels, Tensors sums, Tensors terms) const {
  team.run(std::ssize(pieces_), [&](int64_t i, int) {
    float* const sum = pieces_[i].start_in(sums);
    kernels.binary(BinaryKind::kAdd, {{sum, 0}}, {{pieces_[i].start_in(terms), 0}}, {sum, 0},
                   {1, pieces_[i].range.size()});
  });
}

double Descender::norm_of(Team& team, const kernels::Kernels& kernels, Tensors tensors) {
  constexpr int64_t kWidth = 64;
  team.run(std::ssize(pieces_), [&](int64_t i, int) {
    const kernels::ConstRows rows = {pieces_[i].start_in(tensors), kWidth};
    const int64_t whole = pieces_[i].range.size() / kWidth;
    std::array<float, kWidth> sums{};
    kernels.add_products(rows, rows, nullptr, sums.data(), {whole, kWidth});
    kernels.add_products({rows[whole], 0}, {rows[whole], 0}, nullptr, sums.data(),
                         {1, pieces_[i].range.size() % kWidth});
    squares_[i] = std::accumulate(sums.begin(), sums.end(), 0.0);
  });
  return std::sqrt(std::accumulate(squares_.begin(), squares_.end(), 0.0));
}

}  // namespace sporeling::train
