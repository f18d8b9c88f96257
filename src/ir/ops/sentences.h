#pragma once

#include <cstdint>
#include <string_view>

#include "ir/op.h"

// The text primitives of on-device reply models. They know ASCII alone, and leave other bytes as they are.

namespace sporeling {

/// (strings, or uint64 for their eight bytes) gives each one's uint64 FarmHash fingerprint.
struct Fingerprint {
  static constexpr std::string_view kName = "Fingerprint";
  static TensorType infer(Operands operands);
  static void evaluate(Tensors operands, const Tensor& result);
};

/// (strings) gives a list of them in lower case, with contractions spelt out and punctuation tidied, between "<S>" and
/// "<E>".
struct TidySentences {
  static constexpr std::string_view kName = "TidySentences";
  static TensorType infer(Operands operands);
  static Value compute(Values operands);
};

/// (strings) gives a list: each run of `size` words of the first, with up to `most_skipped` words between each two.
struct SkipGrams {
  static constexpr std::string_view kName = "SkipGrams";
  static constexpr int64_t kMaxGrams = 1 << 20;
  static constexpr int64_t kMaxSize = 64;
  int64_t size = 1;
  int64_t most_skipped = 0;
  bool includes_shorter = false;  ///< Each comes after the longer ones that begin with it.
  TensorType infer(Operands operands) const;
  Value compute(Values operands) const;
};

}  // namespace sporeling
