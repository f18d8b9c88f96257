#include "ir/ops/ordering.h"

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "ir/ops/arithmetic.h"
#include "ir/ops/checks.h"

namespace sporeling {
namespace {

/// Below zero if element `a` comes before element `b`.
using Comparison = int (*)(const Tensor& x, int64_t a, int64_t b);

template <typename T>
int compare(T a, T b) {
  return a < b ? -1 : b < a ? 1 : 0;
}

template <Wide T>
int compare_numbers(const Tensor& x, int64_t first, int64_t second) {
  const T a = load<T>(x, first);
  const T b = load<T>(x, second);
  return is_nan(a) || is_nan(b) ? compare(is_nan(a), is_nan(b)) : compare(a, b);
}

Comparison comparison_for(DType dtype) {
  if (dtype == DType::kString) {
    return [](const Tensor& x, int64_t a, int64_t b) { return compare(x.string_at(a), x.string_at(b)); };
  }
  return is_float(dtype)        ? compare_numbers<double>
         : dtype == DType::kU64 ? compare_numbers<uint64_t>
                                : compare_numbers<int64_t>;
}

/// The intersection over the union of two boxes, each given by any two opposite corners.
float overlap(const float* a, const float* b) {
  float shared = 1;
  float area_a = 1;
  float area_b = 1;
  for (int axis = 0; axis < 2; ++axis) {
    const auto [low_a, high_a] = std::minmax(a[axis], a[axis + 2]);
    const auto [low_b, high_b] = std::minmax(b[axis], b[axis + 2]);
    shared *= std::max(std::min(high_a, high_b) - std::max(low_a, low_b), 0.0F);
    area_a *= high_a - low_a;
    area_b *= high_b - low_b;
  }
  return shared > 0 ? shared / (area_a + area_b - shared) : 0;
}

}  // namespace

TensorType Sort::infer(Operands operands) const {
  check_count(operands, 2);
  check_list(operands[1], "count", 1);
  const Shape& x = operands[0].shape;
  require(x.rank() >= 2, "there are no rows to sort in ", operands[0]);
  Shape shape = x.slice(0, x.rank() - 1);
  const int64_t rows = shape.back();
  shape.back() = listed_extents(operands[1])[0];
  require(operands[1].value == nullptr || (shape.back() >= 0 && (rows == kDynamic || shape.back() <= rows)),
          "cannot choose ", shape.back(), " of ", rows, " elements");
  return {DType::kI64, shape};
}

void Sort::evaluate(Tensors operands, const Tensor& result) const {
  const Tensor& x = operands[0];
  const int64_t rows = x.shape()[x.shape().rank() - 2];
  const int64_t width = x.shape().back();
  const int64_t count = result.shape().back();
  const Comparison comparison = comparison_for(x.dtype());
  for (int64_t matrix = 0, matrices = result.count() / count; matrix < matrices; ++matrix) {
    const auto precedes = [&](int64_t a, int64_t b) {
      for (int64_t i = matrix * rows * width, end = i + width; i < end; ++i) {
        if (const int order = comparison(x, i + a * width, i + b * width)) return (order > 0) == descending;
      }
      return a < b;
    };
    const std::span<int64_t> best = result.elements<int64_t>().subspan(matrix * count, count);
    std::iota(best.begin(), best.end(), 0);
    std::make_heap(best.begin(), best.end(), precedes);
    for (int64_t row = count; row < rows; ++row) {
      if (!precedes(row, best.front())) continue;
      std::pop_heap(best.begin(), best.end(), precedes);
      best.back() = row;
      std::push_heap(best.begin(), best.end(), precedes);
    }
    std::sort_heap(best.begin(), best.end(), precedes);
  }
}

TensorType TruePositions::infer(Operands operands) const {
  check_count(operands, 1);
  check_bool(operands[0]);
  check_rank(operands[0], 1, "condition");
  return {DType::kI64, operands[0].shape};
}

void TruePositions::evaluate(Tensors operands, const Tensor& result) const {
  const std::span<const uint8_t> conditions = operands[0].elements<const uint8_t>();
  const std::span<int64_t> positions = result.elements<int64_t>();
  auto next = positions.begin();
  for (int64_t i = 0; i < std::ssize(conditions); ++i) {
    if (conditions[i] != 0) *next++ = i;
  }
  std::fill(next, positions.end(), -1);
}

TensorType Suppress::infer(Operands operands) const {
  check_count(operands, 5);
  const Operand& scores = operands[1];
  require(scores.dtype == DType::kF32, "the scores must be float32, not ", scores);
  check_same_dtype(operands[0], scores);
  check_rank(scores, 3, "scores");
  check_shape(operands[0], {scores.shape[0], scores.shape[2], 4}, "boxes");
  for (const Operand& limit : operands.subspan(2)) {
    check_number(limit);
    check_single(limit, "count and the thresholds each");
  }
  return {DType::kI64, scores.shape};
}

void Suppress::evaluate(Tensors operands, const Tensor& result) const {
  const int64_t classes = result.shape()[1];
  const int64_t count = result.shape()[2];
  const auto most = load<int64_t>(operands[2], 0);
  const auto tolerated = load<double>(operands[3], 0);
  const auto least_score = load<double>(operands[4], 0);
  for (int64_t row = 0; row < result.shape()[0] * classes; ++row) {
    const float* boxes = operands[0].elements<const float>().data() + row / classes * count * 4;
    const float* scores = operands[1].elements<const float>().data() + row * count;
    int64_t* const first = result.elements<int64_t>().data() + row * count;
    int64_t* end = first;
    for (int64_t box = 0; box < count; ++box) {
      if (scores[box] > least_score) *end++ = box;
    }
    std::sort(first, end, [&](int64_t a, int64_t b) { return scores[a] != scores[b] ? scores[a] > scores[b] : a < b; });
    int64_t* kept = first;
    for (const int64_t* next = first; next != end && kept - first < most; ++next) {
      const auto hides = [&](int64_t box) { return overlap(boxes + 4 * box, boxes + 4 * *next) > tolerated; };
      if (std::none_of(first, kept, hides)) *kept++ = *next;
    }
    std::fill(kept, first + count, -1);
  }
}

}  // namespace sporeling
