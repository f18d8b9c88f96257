#include "train/descent.h"

#include <cmath>
#include <numeric>

#include "runtime/split.h"

namespace sporeling::train {
namespace {

using kernels::Range;

struct Piece {
  size_t tensor;
  Range range;
};

std::vector<Piece> pieces_of(Tensors tensors) {
  constexpr int64_t kLength = 16 << 10;
  std::vector<Piece> pieces;
  for (size_t i = 0; i < tensors.size(); ++i) {
    for (int64_t first = 0, count = tensors[i].count(); first < count; first += kLength)
      pieces.push_back({i, {first, std::min(first + kLength, count)}});
  }
  return pieces;
}

float* start_of(Tensors tensors, const Piece& piece) {
  return reinterpret_cast<float*>(tensors[piece.tensor].bytes()) + piece.range.begin;
}

}  // namespace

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

void descend(Team& team, const kernels::Kernels& kernels, std::span<const kernels::Descent> descents,
             Tensors gradients) {
  const std::vector<Piece> pieces = pieces_of(gradients);
  team.run(std::ssize(pieces), [&](int64_t i, int) { kernels.descend(descents[pieces[i].tensor], pieces[i].range); });
}

void add_to(Team& team, const kernels::Kernels& kernels, Tensors sums, Tensors terms) {
  const std::vector<Piece> pieces = pieces_of(sums);
  team.run(std::ssize(pieces), [&](int64_t i, int) {
    float* const sum = start_of(sums, pieces[i]);
    kernels.binary(BinaryKind::kAdd, {{sum, 0}}, {{start_of(terms, pieces[i]), 0}}, {sum, 0},
                   {1, pieces[i].range.size()});
  });
}

double norm_of(Team& team, const kernels::Kernels& kernels, Tensors tensors) {
  constexpr int64_t kWidth = 64;
  const std::vector<Piece> pieces = pieces_of(tensors);
  std::vector<double> squares(pieces.size());
  team.run(std::ssize(pieces), [&](int64_t i, int) {
    const kernels::ConstRows rows = {start_of(tensors, pieces[i]), kWidth};
    const int64_t whole = pieces[i].range.size() / kWidth;
    std::array<float, kWidth> sums{};
    kernels.add_products(rows, rows, nullptr, sums.data(), {whole, kWidth});
    kernels.add_products({rows[whole], 0}, {rows[whole], 0}, nullptr, sums.data(),
                         {1, pieces[i].range.size() % kWidth});
    squares[i] = std::accumulate(sums.begin(), sums.end(), 0.0);
  });
  return std::sqrt(std::accumulate(squares.begin(), squares.end(), 0.0));
}

}  // namespace sporeling::train
