#include "ir/ops/products.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/error.h"
#include "ir/ops/checks.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/reductions.h"
#include "ir/ops/runs.h"
#include "ir/ops/walk.h"

namespace sporeling {
namespace {

Shape batch_of(const Shape& shape) { return shape.slice(0, shape.rank() - 2); }

/// For each of `rank` batch axes, the distance between an operand's matrices.
Dims batch_strides(const Shape& shape, int rank) { return repeating_strides(shape, rank + 2).slice(0, rank); }

/// The row at element `a_first` of `a` times the matrix at `b_first` of `b` gives the row at `result_first`.
template <Wide T>
void multiply_row(const Tensor& a, int64_t a_first, const Tensor& b, int64_t b_first, bool transpose_b,
                  const Tensor& result, int64_t result_first) {
  const int64_t depth = a.shape().back();
  const int64_t width = result.shape().back();
  Block<T> sum_block;
  Block<T> factor_block;
  for (int64_t n = 0; n < width; n += kBlockLength) {
    const std::span<T> sums = sum_block.up_to(width - n);
    std::fill(sums.begin(), sums.end(), 0);
    for (int64_t k = 0; k < depth; k += kBlockLength) {
      const std::span<T> factors = factor_block.up_to(depth - k);
      load_run(a, a_first + k, 1, factors);
      if (transpose_b) {
        for (int64_t j = 0; j < std::ssize(sums); ++j) sums[j] += dot_run(factors, b, b_first + (n + j) * depth + k);
      } else {
        for (int64_t i = 0; i < std::ssize(factors); ++i) {
          for_each_in_run<T>(b, b_first + (k + i) * width + n, std::ssize(sums),
                             [sums, factor = factors[i]](int64_t j, T element) { sums[j] += factor * element; });
        }
      }
    }
    store_run(result, result_first + n, 1, sums);
  }
}

Operand infer_step(const Op& op, std::initializer_list<Operand> operands) {
  const TensorType type = op.infer(operands);
  return {type.dtype, type.shape};
}

Tensor evaluate_step(const Op& op, std::initializer_list<Tensor> operands) { return result_of(op, operands); }

}  // namespace

TensorType MatMul::infer(Operands operands) const {
  check_count(operands, 2);
  check_same_dtype(operands[0], operands[1]);
  check_number(operands[0]);
  const Shape& a = operands[0].shape;
  const Shape& b = operands[1].shape;
  require(a.rank() >= 2 && b.rank() >= 2, "cannot multiply ", a, " by ", b, ": a matrix has two axes");
  const int64_t b_rows = b[b.rank() - 2];
  require(may_equal(a.back(), transpose_b ? b.back() : b_rows), "cannot multiply ", a,
          transpose_b ? " by the transpose of " : " by ", b, ": the inner extents differ");
  Shape shape = broadcast_shapes(batch_of(a), batch_of(b));
  shape.push_back(a[a.rank() - 2]);
  shape.push_back(transpose_b ? b_rows : b.back());
  return {operands[0].dtype, shape};
}

void MatMul::evaluate(Tensors operands, const Tensor& result) const {
  const Tensor& a = operands[0];
  const Tensor& b = operands[1];
  const Shape batch = batch_of(result.shape());
  const int64_t height = result.shape()[batch.rank()];
  // Integers of either sign wrap round alike as uint64.
  const auto multiply = is_float(result.dtype()) ? multiply_row<double> : multiply_row<uint64_t>;
  for (Walk matrix(batch, {batch_strides(a.shape(), batch.rank()), batch_strides(b.shape(), batch.rank())}, 1);
       !matrix.done(); matrix.next()) {
    for (int64_t m = 0; m < height; ++m) {
      multiply(a, matrix.offset(0) + m * a.shape().back(), b, matrix.offset(1), transpose_b, result,
               (matrix.position() * height + m) * result.shape().back());
    }
  }
}

double MatMul::flops(Operands operands, const Shape& result) const {
  return 2 * static_cast<double>(element_count(result)) * static_cast<double>(operands[0].shape.back());
}

TensorType Attention::infer(Operands operands) const {
  require(operands.size() == 4 || operands.size() == 5, "the number of operands must be 4 or 5, not ", operands.size());
  check_float(operands[0]);
  check_single(operands[3], "scale");
  Operand scores = infer_step(MatMul{}, {operands[0], operands[1]});
  for (const Operand& term : operands.subspan(3)) scores = infer_step(Binary{}, {scores, term});
  byte_size({scores.dtype, scores.shape});  // Fails on overflow: the scores may far outnumber the result.
  return MatMul{}.infer(std::array{scores, operands[2]});
}

void Attention::evaluate(Tensors operands, const Tensor& result) const {
  Tensor scores = evaluate_step(MatMul{}, {operands[0], operands[1]});
  scores = evaluate_step(Binary{BinaryKind::kMul}, {scores, operands[3]});
  if (operands.size() == 5) scores = evaluate_step(Binary{BinaryKind::kAdd}, {scores, operands[4]});
  const Tensor probabilities = evaluate_step(Softmax{.axis = scores.shape().rank() - 1}, {scores});
  if (nan_as_zero) {
    for (int64_t i = 0, count = probabilities.count(); i < count; ++i) {
      if (std::isnan(load<double>(probabilities, i))) store(probabilities, i, 0.0);
    }
  }
  MatMul{}.evaluate(std::array{probabilities, operands[2]}, result);
}

double Attention::flops(Operands operands, const Shape& result) const {
  const Shape scores = MatMul{}.infer(operands.first(2)).shape;
  const Shape& v = operands[2].shape;
  return MatMul{}.flops(operands, scores) +
         2 * static_cast<double>(element_count(result)) * static_cast<double>(v[v.rank() - 2]);
}

}  // namespace sporeling
