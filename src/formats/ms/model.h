#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/options.h"
#include "ir/graph.h"
#include "ir/ops/control.h"

// A MindSpore model in the terms of the current .ms schema. The v0 schema and MindIR are translated into it.

namespace sporeling::ms {

struct Operator;

/// A position in `Model::tensors`.
using TensorId = int32_t;
inline constexpr TensorId kNoTensor = -1;
/// A position in `Model::functions`.
using FunctionId = int32_t;
inline constexpr FunctionId kNoFunction = -1;

/// From a value of TypeId. None for a type that has no elements, or that we lack.
std::optional<DType> to_dtype(int64_t type_id);
/// The same, but fails.
DType required_dtype(int64_t type_id);
std::optional<int> to_type_id(DType dtype);

/// What the file says of a tensor, apart from its elements.
struct TensorInfo {
  std::string name;
  std::optional<DType> dtype;
  std::optional<Shape> shape;
  bool has_channels_last = true;
  /// An element stands for `scale * (element - zero point) + shift`. There is one of each, one for each channel, or
  /// none.
  std::vector<double> scales;
  std::vector<double> zero_points;
  std::vector<double> shifts;

  bool is_quantized() const { return !scales.empty() && dtype && is_integer(*dtype); }
};

/// What a node can read: another's result, a parameter, a constant, a function, or nothing.
struct FileTensor {
  TensorInfo info;
  std::function<std::shared_ptr<Constant>()> load;  ///< Null unless the file has its elements.
  FunctionId function = kNoFunction;
  bool is_nothing = false;
  bool is_literal = false;   ///< It is part of the program, and no weight.
  bool is_assigned = false;  ///< A node changes it in place.
};

/// What a node's meaning depends on, beyond its options.
struct Dialect {
  int release = 0;  ///< Of the converter: 108 for 1.8, and 0 if it is unknown.
  bool has_channels_last = true;
  bool has_exact_types = false;  ///< Its results take their declared types. In .ms those are only hints.
  bool is_for_training = false;
};

struct FileNode {
  const Operator* op = nullptr;
  Options options;
  Dialect dialect;
  std::vector<TensorId> inputs;
  std::vector<TensorId> outputs;
  OriginId origin = kNoOrigin;
  Table primitive;  ///< As a file of the current schema has it.

  // A node that has no operator may have these.
  Recipe recipe;                           ///< Is never deferred, and so may be given operands of any form.
  std::shared_ptr<const Foreign> foreign;  ///< What the recipe calls, if that is all that it does.
  size_t guides = 0;                       ///< As `compose_foreign` takes them.

  bool is_refused() const { return op == nullptr && !recipe; }
  /// Makes it a call of `callee`, once it has its inputs and outputs.
  void become_call(const std::shared_ptr<const Foreign>& callee, size_t guide_count = 0);
};

struct Function {
  std::vector<TensorId> inputs;
  std::vector<TensorId> outputs;
  std::vector<FileNode> nodes;
};

struct Model {
  std::vector<FileTensor> tensors;
  std::vector<Function> functions;  ///< The first is the model.
  /// They describe the first function's results, which another may make. One may stand for a tuple of them.
  std::vector<TensorId> outputs;
  bool has_channels_last = true;
  bool declares_outputs = true;  ///< If not, one whose type only a run can tell may be anything.
  bool keeps_weights = false;
  bool is_for_training = false;  ///< It has effects, and so keeps every float that it stores.

  TensorId add(FileTensor tensor);
  TensorId add_constant(const Tensor& elements);
};

}  // namespace sporeling::ms
