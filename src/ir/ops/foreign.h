#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "ir/op.h"

// Nodes that the library's user computes. A reader defers them, and they become one of these once sizes are final.

namespace sporeling {

/// Any number of threads may call one at once.
class Foreign {
 public:
  virtual ~Foreign() = default;

  /// The results' types, or none if they cannot be told from these operands, whose extents may be dynamic.
  virtual std::optional<std::vector<TensorType>> infer(Operands operands) const = 0;
  /// False if `infer` is sure to give none.
  virtual bool has_shape_rule() const { return true; }
  /// Fills `places`, which have the types that `infer` gave. If it gave none there are none, and this makes the
  /// results.
  virtual std::vector<Tensor> run(Tensors inputs, Tensors places) const = 0;
};

/// (inputs...): one result of a call. A plan makes one call for all those that stand together in the graph.
struct ForeignResult {
  static constexpr std::string_view kName = "Foreign";
  std::shared_ptr<const Foreign> foreign;
  std::shared_ptr<const std::vector<TensorType>> types;  ///< Of every result. Its address identifies the call.
  size_t index = 0;

  TensorType infer(Operands /*operands*/) const { return (*types)[index]; }
  void evaluate(Tensors operands, const Tensor& result) const;
};

/// (inputs...): the list of the results of a call, whose types only it can tell.
struct ForeignList {
  static constexpr std::string_view kName = "ForeignList";
  std::shared_ptr<const Foreign> foreign;

  static TensorType infer(Operands /*operands*/) { return TensorType::of(Form::kList); }
  Value compute(Values operands) const;
};

}  // namespace sporeling
