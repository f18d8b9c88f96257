#pragma once

#include "ir/builder.h"

namespace sporeling {

/// A result, and the gradient that it starts with, of the same shape.
struct Seed {
  ValueId result = kNoValue;
  ValueId gradient = kNoValue;
};

/// Reverse-mode differentiation. Adds the nodes that compute a gradient for each of `sources`, of which none may depend
/// on another. Shapes must be static, and the builder's sizes final.
///
/// Only what lies between a source and the result gets a gradient, or is kept for one. Fails with `kUnsupported`,
/// naming every such node that has none.
std::vector<ValueId> differentiate(Builder& builder, std::span<const Seed> seeds, std::span<const ValueId> sources);

}  // namespace sporeling
