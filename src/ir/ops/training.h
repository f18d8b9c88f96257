#pragma once

#include "ir/op.h"

// Primitives that say how a model trains. `optimize` turns the first two into what they are in inference, and the
// trainer takes the others out of the graph.

namespace sporeling {

/// (float x [batch, channels, ...], and for each channel a scale, a bias, a mean and a variance).
struct BatchNorm {
  static constexpr std::string_view kName = "BatchNorm";
  float epsilon = 0;
  float momentum = 0;        ///< A batch's share in the running statistics. With none, training leaves them in use.
  bool is_of_batch = false;  ///< The statistics are those of x, which its gradient takes into account.

  static TensorType infer(Operands operands);
  void evaluate(Tensors operands, const Tensor& result) const;
};

/// (x): itself. In training each element is kept with a probability, and divided by that.
struct Dropout {
  static constexpr std::string_view kName = "Dropout";
  double kept = 1;
  int64_t stream = 0;  ///< Nodes with the same one drop the same elements.

  TensorType infer(Operands operands) const;
  static void evaluate(Tensors operands, const Tensor& result);
};

/// (weight, loss): stands for the gradient that differentiation will find.
struct GradientOf {
  static constexpr std::string_view kName = "GradientOf";

  static TensorType infer(Operands operands) { return {operands[0].dtype, operands[0].shape}; }
  [[noreturn]] static void evaluate(Tensors operands, const Tensor& result);
};

/// What an optimiser does to one weight, once the rest of the graph has run. It is an effect. The weight and the
/// moments are variables, and a moment that the rule lacks is a constant.
struct Update {
  static constexpr std::string_view kName = "Update";
  /// Those from `kRate` on have one element.
  enum Operand {
    kWeight,
    kGradient,
    kFirst,
    kSecond,
    kRate,
    kBeta1,
    kBeta2,
    kEpsilon,
    kDecay,
    kPower1,
    kPower2,
    kCount
  };
  enum class Rule {
    kSgd,             ///< `kBeta1` is the momentum, and `kBeta2` the dampening.
    kAdam,            ///< As PyTorch has it. It counts its own steps.
    kAdamW,           ///< The same, but the decay shrinks the weight directly.
    kAdamWithPowers,  ///< As MindSpore has it: the powers of the betas are given, and epsilon is not corrected.
    kUncorrectedAdamW,
  };
  Rule rule = Rule::kSgd;
  bool is_nesterov = false;

  static TensorType infer(Operands operands) { return GradientOf::infer(operands); }
};

struct Graph;

/// Whether it is a training graph.
bool has_updates(const Graph& graph);

}  // namespace sporeling
