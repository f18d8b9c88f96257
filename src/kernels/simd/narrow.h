#pragma once

#include "kernels/arguments.h"

namespace sporeling::kernels::SPORELING_ISA {

/// Writes some rows of the vector of columns whose first word is at `words`, as floats.
void expand(const Narrow& narrow, const float* words, Range rows, Rows floats);

}  // namespace sporeling::kernels::SPORELING_ISA
