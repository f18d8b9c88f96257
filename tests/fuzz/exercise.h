#pragma once

#include <memory>

#include "fuzz/target.h"
#include "include/api/model.h"

namespace fuzz {

std::shared_ptr<mindspore::Context> cpu_context(int threads = 1);

/// With mostly small numbers, which suit indices and extents. Leaves alone a tensor that is too large to get memory.
void fill(mindspore::MSTensor tensor, Dice& dice);

/// Reads all of its memory, as a caller would.
void look_at(const mindspore::MSTensor& tensor);

/// Runs a built model, and now and then resizes, observes, trains, quantizes or writes it too.
void exercise(mindspore::Model& model, Dice& dice);

/// Takes a step on the model in this file, if it can be fine-tuned.
void fine_tune(const std::string& path, mindspore::Model& model, Dice& dice);

}  // namespace fuzz
