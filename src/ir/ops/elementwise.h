#pragma once

#include "base/functions.h"
#include "ir/op.h"

namespace sporeling {

/// (x)
struct Unary {
  static constexpr std::string_view kName = "Unary";
  UnaryFunction function;

  TensorType infer(Operands operands) const;
  void evaluate(Tensors operands, const Tensor& result) const;
};

/// (a, b), of one type and broadcast together.
struct Binary {
  static constexpr std::string_view kName = "Binary";
  BinaryKind kind = BinaryKind::kAdd;

  TensorType infer(Operands operands) const;
  void evaluate(Tensors operands, const Tensor& result) const;
};

/// (bool condition, if true, if false), broadcast together.
struct Select {
  static constexpr std::string_view kName = "Select";

  TensorType infer(Operands operands) const;
  void evaluate(Tensors operands, const Tensor& result) const;
};

/// (x), converted as `store` in ir/elements.h describes.
struct Cast {
  static constexpr std::string_view kName = "Cast";
  DType to = DType::kF32;
  bool is_implied = false;  ///< It only ends a composition that computed more widely, so its rounding may be left out.

  TensorType infer(Operands operands) const;
  void evaluate(Tensors operands, const Tensor& result) const;
};

/// (x): the same bits, as another type of the same size.
struct Reinterpret {
  static constexpr std::string_view kName = "Reinterpret";
  DType to = DType::kF32;

  TensorType infer(Operands operands) const;
  void evaluate(Tensors operands, const Tensor& result) const;
};

}  // namespace sporeling
