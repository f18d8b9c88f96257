#pragma once

#include "ir/graph.h"
#include "ir/ops/training.h"

// Turns a model for inference, read with its weights kept, into a training graph.

namespace sporeling::train {

enum class Loss { kCrossEntropy, kBinaryCrossEntropy, kSquaredError };

struct Objective {
  Loss loss = Loss::kCrossEntropy;
  Update::Rule rule = Update::Rule::kSgd;
  float rate = 0;
  float beta1 = 0;  ///< These four are an Update's.
  float beta2 = 0;
  float epsilon = 0;
  float decay = 0;
};

/// The axis of an output that has a score for each class.
int class_axis(const Graph& graph, int rank);

/// The result has one more input, the targets, in the shape of the model's first output. Its one output is the mean
/// loss. The model's nodes and variables keep their places. Gives the scores that the loss reads, too.
std::pair<Graph, ValueId> with_objective(Graph model, const Objective& objective, int rank,
                                         std::span<const size_t> trained);

}  // namespace sporeling::train
