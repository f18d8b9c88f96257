#include "ir/ops/checks.h"

#include <algorithm>

#include "base/error.h"
#include "base/integers.h"
#include "base/limits.h"
#include "ir/undecided.h"

namespace sporeling {

void append(std::string& text, const Operand& operand) { append(text, TensorType{operand.dtype, operand.shape}); }

void check_count(Operands operands, size_t count) {
  require(operands.size() == count, "the number of operands must be ", count, ", not ", operands.size());
}

void check_axis(int64_t axis, const Shape& shape) {
  require(axis >= 0 && axis < shape.rank(), "the shape ", shape, " has no axis ", axis);
}

void check_axes(const Dims& axes, const Shape& shape) {
  for (int64_t axis : axes) {
    check_axis(axis, shape);
    require(std::count(axes.begin(), axes.end(), axis) == 1, "axis ", axis, " is named twice");
  }
}

void check_same_dtype(const Operand& a, const Operand& b) {
  require(a.dtype == b.dtype, "the operands ", a, " and ", b, " differ in type");
}

void check_float(const Operand& operand) { require(is_float(operand.dtype), "expected floats, not ", operand); }

void check_number(const Operand& operand) {
  require(is_float(operand.dtype) || is_integer(operand.dtype), "expected numbers, not ", operand);
}

void check_integer(const Operand& operand) { require(is_integer(operand.dtype), "expected integers, not ", operand); }

void check_ordered(const Operand& operand) {
  require(operand.dtype != DType::kString, "expected numbers, not ", operand);
}

void check_rank(const Operand& operand, int rank, std::string_view role) {
  require(operand.shape.rank() == rank, "the ", role, " must have ", rank, " axes, and not be ", operand);
}

void check_shape(const Operand& operand, const Shape& shape, std::string_view role) {
  require(std::equal(shape.begin(), shape.end(), operand.shape.begin(), operand.shape.end(), may_equal), "the ", role,
          " must have the shape ", shape, ", and not be ", operand);
}

void check_bool(const Operand& operand) { require(operand.dtype == DType::kBool, "expected bools, not ", operand); }

void check_single(const Operand& operand, std::string_view role) {
  for (int64_t extent : operand.shape) {
    require(may_equal(extent, 1), "the ", role, " must be one element, not ", operand);
  }
}

void check_list(const Operand& operand, std::string_view role, int64_t length) {
  require(operand.dtype == DType::kI64 && operand.shape.rank() == 1 && may_equal(operand.shape[0], length), "the ",
          role, " must be ", TensorType{DType::kI64, {length}}, ", not ", operand);
}

int64_t extent_product(int64_t a, int64_t b) { return a == kDynamic || b == kDynamic ? kDynamic : checked_mul(a, b); }

Shape listed_extents(const Operand& operand) {
  check_list(operand, "extents", kDynamic);
  const int64_t rank = operand.shape[0];
  if (rank == kDynamic) throw Undecided();
  check_limit(Limit::kRank, rank, "its result has ", rank, " axes");
  if (operand.value == nullptr) return Dims::filled(static_cast<int>(rank), kDynamic);
  return Dims(operand.value->tensor().elements<const int64_t>());
}

}  // namespace sporeling
