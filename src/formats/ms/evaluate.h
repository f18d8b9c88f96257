#pragma once

#include "formats/ms/frame.h"

namespace sporeling::ms {

/// Composes a node that computes on tensors, and defines its outputs. `shown`, if given, is told its inputs and
/// outputs.
void evaluate(const Model& model, const FileNode& node, Frame& frame, Origin* shown);

/// A value as it is, and a tuple of numbers as a list.
ValueId as_value(Builder& builder, const Object& object);

}  // namespace sporeling::ms
