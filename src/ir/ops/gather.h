#pragma once

#include <optional>

#include "base/functions.h"
#include "ir/op.h"

// Primitives that move elements to places given by int32 or int64 indices. Negative ones count from the end.

namespace sporeling {

/// `index` as a position within `extent`. Fails with `kInvalidInput` if it lies outside.
int64_t checked_index(int64_t index, int64_t extent);

/// (x, indices): x with `axis` replaced by the axes of the indices.
struct Gather {
  static constexpr std::string_view kName = "Gather";
  int axis = 0;

  TensorType infer(Operands operands) const;
  void evaluate(Tensors operands, const Tensor& result) const;
  static double work(Operands /*operands*/, const Shape& /*result*/) { return 0; }
};

/// (x, indices of x's rank): each element comes from its own place in x, but for `axis`, where the index says.
struct GatherElements {
  static constexpr std::string_view kName = "GatherElements";
  int axis = 0;

  TensorType infer(Operands operands) const;
  void evaluate(Tensors operands, const Tensor& result) const;
};

/// (x, indices [..., n]): the parts of x that the rows of indices pick by its n axes after the first `shared`, which
/// x and the indices have in common.
struct GatherParts {
  static constexpr std::string_view kName = "GatherParts";
  int shared = 0;

  TensorType infer(Operands operands) const;
  void evaluate(Tensors operands, const Tensor& result) const;
};

/// (x, indices [..., n], updates): x, with each part that a row of indices picks by its first n axes replaced. The
/// updates have the indices' leading axes and then x's remaining ones. Of two for one part, the later stays.
struct Scatter {
  static constexpr std::string_view kName = "Scatter";
  std::optional<ReduceKind> merge;  ///< If set, an update is combined with what is there.

  TensorType infer(Operands operands) const;
  void evaluate(Tensors operands, const Tensor& result) const;
};

/// (x, indices, updates of their shape): the same, at the places that GatherElements would read.
struct ScatterElements {
  static constexpr std::string_view kName = "ScatterElements";
  int axis = 0;
  std::optional<ReduceKind> merge;

  TensorType infer(Operands operands) const;
  void evaluate(Tensors operands, const Tensor& result) const;
};

}  // namespace sporeling
