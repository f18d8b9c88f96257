#pragma once

#include <string>

#include "train/sizing.h"

// What fine-tuning must know of a model that was read with its weights kept. Each takes shapes for its inputs.

namespace sporeling::train {

/// With its first output alone.
Sized size_model(const Graph& model, std::span<const Shape> shapes);

/// The variables that the first output is a differentiable function of: not statistics, nor what decides a shape. Their
/// names match one of the `wanted` patterns, if there are any, and none of the `frozen`.
std::vector<size_t> choose_weights(const Graph& model, const Sized& sized, std::span<const std::string> wanted,
                                   std::span<const std::string> frozen);

/// Gives the last layer so many outputs, and new weights as PyTorch draws them. Returns those variables.
std::vector<size_t> replace_head(Graph& model, const Sized& sized, int64_t classes, uint64_t seed);

/// Of a model with a fixed batch. Fails unless, rebatched, it gives each row what it gave before.
void require_separate_rows(const Graph& model, std::span<const Shape> shapes);

/// Uniform within one over the root of `fan_in`.
Tensor drawn_weights(const Shape& shape, int64_t fan_in, uint64_t seed);

}  // namespace sporeling::train
