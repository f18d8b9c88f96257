#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/failures.h"
#include "ir/op.h"
#include "support/tensors.h"

namespace sporeling {

using Numbers = std::vector<double>;
using Integers = std::vector<int64_t>;

inline constexpr double kInf = std::numeric_limits<double>::infinity();
inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
inline constexpr int64_t kLowest = std::numeric_limits<int64_t>::min();
inline constexpr int64_t kHighest = std::numeric_limits<int64_t>::max();

Tensor floats(const Shape& shape, const Numbers& values);
/// A tensor with one axis.
Tensor list_of(DType dtype, const Numbers& values);
/// An int64 tensor with one axis, exact for every value.
Tensor integers(const Integers& values);
/// 0, 1, 2, ... in row-major order.
Tensor counting(const Shape& shape, DType dtype = DType::kF32);

/// An operand as a shape rule sees it: a tensor with its values, or only a type.
struct Given {
  Given(const Tensor& tensor) : type(tensor.type()), value(std::make_shared<Constant>(tensor)) {}
  Given(DType dtype, const Shape& shape) : type{dtype, shape} {}

  TensorType type;
  std::shared_ptr<Constant> value;
};

inline Given f32(const Shape& shape) { return {DType::kF32, shape}; }
inline Given i64(const Shape& shape) { return {DType::kI64, shape}; }

/// The result's type, as "float32[2, ?]".
std::string inferred(const Op& op, const std::vector<Given>& operands);

testing::AssertionResult refuses(const Op& op, const std::vector<Given>& operands, std::string_view cause,
                                 Fault fault = Fault::kInvalidModel);

/// Infers and evaluates. Fails the test if the evaluation allocates, unless it is of Attention or Resize.
Tensor run(const Op& op, const std::vector<Tensor>& operands);

/// Whether `tensor` has this type, as "float32[2]", and these values: integers exactly, and floats each within a
/// millionth of itself.
testing::AssertionResult is(const Tensor& tensor, std::string_view type, const Numbers& values);

}  // namespace sporeling
