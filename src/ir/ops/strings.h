#pragma once

#include <string>
#include <vector>

#include "ir/op.h"

// Open primitives on tensors of UTF-8 strings.

namespace sporeling {

/// (a, b), broadcast together.
struct JoinStrings {
  static constexpr std::string_view kName = "JoinStrings";

  static TensorType infer(Operands operands);
  static Value compute(Values operands);
};

/// (x) gives a list: the parts along a new last axis, padded with empty strings, and the int64 number of each's parts.
struct SplitStrings {
  static constexpr std::string_view kName = "SplitStrings";
  std::string delimiter;  ///< If empty, any run of spaces.
  int64_t most_splits = INT64_MAX;

  static TensorType infer(Operands operands);
  Value compute(Values operands) const;
};

/// (x): in upper or lower case, by the C.UTF-8 locale.
struct ChangeCase {
  static constexpr std::string_view kName = "ChangeCase";
  bool to_upper = false;

  static TensorType infer(Operands operands);
  Value compute(Values operands) const;
};

/// (x): numbers as decimal strings, or the reverse.
struct Spell {
  static constexpr std::string_view kName = "Spell";
  DType to = DType::kString;

  TensorType infer(Operands operands) const { return {to, operands[0].shape}; }
  Value compute(Values operands) const;
};

}  // namespace sporeling
