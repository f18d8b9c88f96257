#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "formats/ms/call.h"

namespace sporeling::ms {

/// The schema's ActivationType.
enum class Activation {
  kNone,
  kRelu,
  kSigmoid,
  kRelu6,
  kElu,
  kLeakyRelu,
  kAbs,
  kSoftsign = 8,
  kSoftplus,
  kTanh,
  kSelu,
  kHardSwish,
  kHardSigmoid,
  kLinear = 15,
  kHardTanh,
  kSign,
  kSwish,
  kGelu
};

/// The schema's ReduceMode.
enum class Reduction { kMean, kMax, kMin, kProduct, kSum, kSumOfSquares, kSumOfMagnitudes, kAll, kL2 };

enum class Trait {
  kNone,
  kElementwise,  ///< It has one output, and works with the axes in any order.
  kMoves,        ///< It only moves elements, which stay quantized if its result has the same scale.
  kJoins,        ///< The same, and a tuple counts as so many inputs.
  kStored,       ///< It sees quantized tensors as they are.
  kRandom,       ///< It gets one more input: integers that differ for every node, iteration and run.
  kEffect,       ///< It changes tensors in place: see effects.h.
  // These work on functions and tuples, and are the interpreter's own.
  kPartial,
  kSwitch,
  kSwitchLayer,
  kCall,
  kTuple,
  kTupleItem,
};

struct Operator {
  std::string_view name;
  ValueId (*read)(Call&) = nullptr;  ///< Returns the first output.
  std::string_view layout;           ///< As `Options` takes it.
  Trait trait = Trait::kNone;
  size_t outputs = 1;           ///< The most that it gives.
  size_t training_outputs = 0;  ///< The same in a training graph, if that is more.
};

inline constexpr size_t kAnyNumber = SIZE_MAX;

/// One for each file in operators/.
std::span<const Operator> arithmetic_operators();
std::span<const Operator> control_operators();
std::span<const Operator> effect_operators();
std::span<const Operator> gradient_operators();
std::span<const Operator> loss_operators();
std::span<const Operator> indexing_operators();
std::span<const Operator> layer_operators();
std::span<const Operator> movement_operators();
std::span<const Operator> normalization_operators();
std::span<const Operator> quantization_operators();
std::span<const Operator> recurrent_operators();
std::span<const Operator> reduction_operators();
std::span<const Operator> sparse_operators();
std::span<const Operator> text_operators();
std::span<const Operator> vision_operators();

/// The members of the schema's PrimitiveType, whose tags count from one.
std::span<const std::string_view> schema_names();
/// Null if it is not supported.
const Operator* find_operator(std::string_view name);
/// Whether the converter writes one of MindSpore's operators as a custom one of this type.
bool is_builtin_custom(std::string_view type);
[[noreturn]] void refuse_operator();

/// Splits at spaces.
std::vector<std::string_view> words_of(std::string_view text);

}  // namespace sporeling::ms
