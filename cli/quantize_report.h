#pragma once

#include <string>

#include "include/sporeling/quantize.h"

namespace sporeling::cli {

/// The error of each output, the nodes that were kept in float, and the scales of inputs and outputs that are bytes.
std::string quantize_report(const QuantizeReport& report, bool are_made_up);

/// A row for each node: its name, bits and weights' error.
std::string nodes_as_csv(const QuantizeReport& report);

}  // namespace sporeling::cli
