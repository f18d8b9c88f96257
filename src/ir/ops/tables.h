#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "ir/op.h"

// The primitives of classical machine learning, which consult tables that they hold.

namespace sporeling {

/// (x of the keys' type): each element's int64 position among the keys, or their count if it is none of them. NaN
/// equals NaN, and of equal keys the last counts.
struct Find {
  static constexpr std::string_view kName = "Find";
  explicit Find(const Tensor& keys);

  DType dtype;
  int64_t count;
  std::map<std::string, int64_t, std::less<>> positions;  ///< By a string's text, or a number's bits.

  TensorType infer(Operands operands) const;
  void evaluate(Tensors operands, const Tensor& result) const;
};

/// (int64 tokens [rows, n]) gives float32 [rows, columns]: how often each of some sequences occurs in each row.
struct CountGrams {
  static constexpr std::string_view kName = "CountGrams";
  /// A trie, whose root is zero: from a state and a token to the next state.
  std::map<std::pair<int64_t, int64_t>, int64_t> steps;
  std::vector<int64_t> column_of;  ///< For each state, or -1.
  int64_t columns = 0;
  int64_t most_skipped = 0;  ///< A sequence also counts with up to so many tokens between each two of its own.

  TensorType infer(Operands operands) const;
  void evaluate(Tensors operands, const Tensor& result) const;
  double work(Operands operands, const Shape& /*result*/) const {
    const int64_t length = operands[0].shape[1];
    return volume_of(operands[0].shape) *
           volume_of({std::min(most_skipped, length) + 1, std::min<int64_t>(std::ssize(column_of), length)});
  }
};

/// (x [rows, features]) gives float64 [rows, targets]: the votes of the leaves that each row reaches in some trees.
struct Forest {
  static constexpr std::string_view kName = "Forest";
  enum class Test : uint8_t { kAtMost, kBelow, kAtLeast, kAbove, kEqual, kUnequal, kMember, kLeaf };
  enum class Tally : uint8_t { kMean, kSum, kMin, kMax };
  struct Vote {
    int64_t target = 0;
    double weight = 0;
  };
  struct Branch {
    Test test = Test::kLeaf;
    bool nan_passes = false;
    int64_t feature = 0;
    double threshold = 0;
    int64_t if_true = 0;
    int64_t if_false = 0;
    std::vector<double> members;
    std::vector<Vote> votes;
  };
  std::vector<Branch> branches;
  std::vector<int64_t> roots;
  int64_t targets = 1;
  Tally tally = Tally::kSum;

  /// Fails unless every index is in range and every path ends. A reader must call it, once.
  void check() const;
  TensorType infer(Operands operands) const;
  void evaluate(Tensors operands, const Tensor& result) const;
  double work(Operands /*operands*/, const Shape& result) const {
    return volume_of({result[0], std::ssize(roots), std::ssize(branches)});
  }
};

}  // namespace sporeling
