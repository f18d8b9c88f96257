#pragma once

#include "base/functions.h"
#include "ir/op.h"

namespace sporeling {

/// (x), with each of `axes` reduced to an extent of one. Reducing no elements gives the kind's identity.
struct Reduce {
  static constexpr std::string_view kName = "Reduce";
  ReduceKind kind = ReduceKind::kSum;
  Dims axes;

  TensorType infer(Operands operands) const;
  void evaluate(Tensors operands, const Tensor& result) const;
};

/// (x): the int64 position of the largest or smallest element along `axis`, which keeps an extent of one.
struct ArgExtreme {
  static constexpr std::string_view kName = "ArgExtreme";
  int axis = 0;
  bool largest = true;
  bool last_of_ties = false;

  TensorType infer(Operands operands) const;
  void evaluate(Tensors operands, const Tensor& result) const;
};

/// (x): the sum of each element and those before it along `axis`.
struct RunningSum {
  static constexpr std::string_view kName = "RunningSum";
  int axis = 0;
  bool exclusive = false;   ///< Without the element itself.
  bool reverse = false;     ///< From the other end.
  bool multiplies = false;  ///< Their product instead.

  TensorType infer(Operands operands) const;
  void evaluate(Tensors operands, const Tensor& result) const;
};

/// (float x), along `axis`.
struct Softmax {
  static constexpr std::string_view kName = "Softmax";
  int axis = 0;
  bool logarithm = false;

  TensorType infer(Operands operands) const;
  void evaluate(Tensors operands, const Tensor& result) const;
};

/// (float x): (x - mean) / sqrt(variance + epsilon), over the axes from `first_axis` on.
struct Normalize {
  static constexpr std::string_view kName = "Normalize";
  int first_axis = 0;
  float epsilon = 0;

  TensorType infer(Operands operands) const;
  void evaluate(Tensors operands, const Tensor& result) const;
};

}  // namespace sporeling
