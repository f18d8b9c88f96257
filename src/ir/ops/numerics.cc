#include "ir/ops/numerics.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <numbers>
#include <vector>

#include "base/error.h"
#include "base/memory.h"
#include "ir/ops/checks.h"
#include "ir/ops/movement.h"
#include "ir/ops/runs.h"

namespace sporeling {
namespace {

using Complex = std::complex<double>;

/// By elimination, which spoils `matrix`.
double determinant(std::span<double> matrix, int64_t n) {
  double product = 1;
  for (int64_t column = 0; column < n && product != 0; ++column) {
    double* top = &matrix[column * n];
    double* pivot = top;
    for (double* row = top; row != matrix.data() + n * n; row += n) {
      if (std::abs(row[column]) > std::abs(pivot[column])) pivot = row;
    }
    product *= pivot == top ? pivot[column] : -pivot[column];
    if (pivot != top) std::swap_ranges(top, top + n, pivot);
    for (double* row = top + n; row != matrix.data() + n * n && product != 0; row += n) {
      const double factor = row[column] / top[column];
      for (int64_t i = column; i < n; ++i) row[i] -= factor * top[i];
    }
  }
  return product;
}

/// Forward transforms of one length. Unless that is a power of two, Bluestein's chirp makes it a convolution.
class Transform {
 public:
  explicit Transform(size_t n) : work_(std::has_single_bit(n) ? n : std::bit_ceil(2 * n - 1)) {
    const auto turn = [](size_t part, size_t whole) {
      return std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(part) / static_cast<double>(whole));
    };
    for (size_t i = 0; i < work_.size() / 2; ++i) roots_.push_back(turn(i, work_.size()));
    if (work_.size() == n) return;
    filter_.resize(work_.size());
    for (size_t i = 0, square = 0; i < n; square = (square + 2 * i++ + 1) % (2 * n)) {
      chirp_.push_back(turn(square, 2 * n));
      filter_[i] = filter_[(work_.size() - i) % work_.size()] = std::conj(chirp_[i]);
    }
    by_halves(filter_);
  }

  void operator()(std::span<Complex> x) {
    if (chirp_.empty()) return by_halves(x);
    std::fill(work_.begin(), work_.end(), 0);
    for (size_t i = 0; i < x.size(); ++i) work_[i] = x[i] * chirp_[i];
    by_halves(work_);
    for (size_t i = 0; i < work_.size(); ++i) work_[i] = std::conj(work_[i] * filter_[i]);
    by_halves(work_);
    for (size_t i = 0; i < x.size(); ++i) x[i] = std::conj(work_[i]) * chirp_[i] / static_cast<double>(work_.size());
  }

 private:
  void by_halves(std::span<Complex> x) const {
    for (size_t i = 1, reversed = 0; i < x.size(); ++i) {
      for (size_t bit = x.size() / 2; ((reversed ^= bit) & bit) == 0;) bit /= 2;
      if (i < reversed) std::swap(x[i], x[reversed]);
    }
    for (size_t half = 1; half < x.size(); half *= 2) {
      for (size_t start = 0; start < x.size(); start += 2 * half) {
        for (size_t i = 0, step = roots_.size() / half; i < half; ++i) {
          const Complex odd = x[start + half + i] * roots_[i * step];
          x[start + half + i] = x[start + i] - odd;
          x[start + i] += odd;
        }
      }
    }
  }

  std::vector<Complex> work_;
  std::vector<Complex> roots_;
  std::vector<Complex> chirp_;
  std::vector<Complex> filter_;
};

/// SplitMix64's step.
uint64_t scramble(uint64_t state, uint64_t step) {
  uint64_t bits = state + (step + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

}  // namespace

TensorType Determinant::infer(Operands operands) const {
  check_count(operands, 1);
  check_float(operands[0]);
  const Shape& x = operands[0].shape;
  require(x.rank() >= 2 && may_equal(x.back(), x[x.rank() - 2]), "expected square matrices, not ", operands[0]);
  return {operands[0].dtype, x.slice(0, x.rank() - 2)};
}

void Determinant::evaluate(Tensors operands, const Tensor& result) const {
  const int64_t n = operands[0].shape().back();
  check_room_for(n * n * sizeof(double));
  std::vector<double> matrix(n * n);
  for (int64_t i = 0, count = result.count(); i < count; ++i) {
    load_run<double>(operands[0], i * n * n, 1, matrix);
    store(result, i, determinant(matrix, n));
  }
}

TensorType Fourier::infer(Operands operands) const {
  check_count(operands, 1);
  const Operand& x = operands[0];
  check_float(x);
  require(x.shape.rank() >= 2 && may_equal(x.shape.back(), 2), "expected pairs of a real and an imaginary part, not ",
          x);
  return {x.dtype, x.shape};
}

void Fourier::evaluate(Tensors operands, const Tensor& result) const {
  const int64_t n = result.shape()[result.shape().rank() - 2];
  check_room_for(16 * n * sizeof(Complex));
  Transform transform(n);
  std::vector<Complex> signal(n);
  const std::span parts(reinterpret_cast<double*>(signal.data()), 2 * n);
  for (int64_t first = 0, count = result.count(); first < count; first += 2 * n) {
    load_run(operands[0], first, 1, parts);
    if (inverse) std::reverse(signal.begin() + 1, signal.end());
    transform(signal);
    for (double& part : parts) part /= inverse ? static_cast<double>(n) : 1;
    store_run(result, first, 1, parts);
  }
}

TensorType Random::infer(Operands operands) const {
  check_count(operands, 2);
  check_list(operands[0], "key", kDynamic);
  return Broadcast{}.infer(std::array{Operand{DType::kF64}, operands[1]});
}

void Random::evaluate(Tensors operands, const Tensor& result) const {
  uint64_t state = 0;
  for (const uint64_t part : operands[0].elements<const uint64_t>()) state = scramble(state, part);
  uint64_t step = 0;
  for (double& x : result.elements<double>()) x = (static_cast<double>(scramble(state, step++) >> 12) + 0.5) * 0x1p-52;
}

}  // namespace sporeling
