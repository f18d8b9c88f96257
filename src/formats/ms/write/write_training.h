#pragma once

#include "ir/graph.h"

namespace sporeling::ms {

struct AdamSettings {
  float rate = 0;
  float beta1 = 0;
  float beta2 = 0;
  float epsilon = 0;
  bool is_nesterov = false;
};

/// A training graph from one whose output is a loss: its variables are the weights, and Adam changes those `trained`.
/// Each gradient is a Custom node of the type "Gradient", which stands for what differentiation finds.
std::string write_training(Graph graph, std::span<const size_t> trained, const AdamSettings& adam);

}  // namespace sporeling::ms
