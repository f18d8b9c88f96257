#pragma once

#include <string>

#include "formats/writing/sketch.h"

namespace sporeling::ms {

/// A value of TypeId. Fails for a type that has none.
int type_id(DType dtype);

/// A MetaGraph. The options are laid out as the reader's table says.
std::string encode(const Sketch& sketch, bool halves_weights);

}  // namespace sporeling::ms
