#pragma once

#include <functional>

#include "formats/ms/model.h"

// A node of MindIR, whether a file has it or a program builds it.

namespace sporeling::mindir {

/// Enumerations are spelt out in attributes, and numbered in inputs.
void set_text_option(Options& options, std::string_view name, std::string_view text);

/// Is asked for each input in turn. Gives it to the node as a tensor if `option` is empty, and otherwise as that
/// option.
using InputReader = std::function<void(size_t index, std::string_view option)>;

/// Gives `node`, which has its attributes as options, its inputs and its operator.
void read_operator(std::string_view type, size_t input_count, const InputReader& read_input, ms::Model& model,
                   ms::FileNode& node);

}  // namespace sporeling::mindir
