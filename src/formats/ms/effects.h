#pragma once

#include "formats/ms/frame.h"

// The nodes of a training graph that change tensors in place: optimisers and assignments.

namespace sporeling::ms {

bool is_effect(const FileNode& node);

/// If the model has effects: has it keep its weights, and hides those nodes' results from its outputs.
void prepare_for_training(Model& model);

/// An assignment shows to later nodes at once. An optimiser becomes an `Update`, and so shows in the next run.
void perform_effect(const Model& model, const FileNode& node, Frame& frame, Origin* shown);

}  // namespace sporeling::ms
