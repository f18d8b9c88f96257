#pragma once

#include <string>

#include "formats/writing/sketch.h"

namespace sporeling::ms {

/// As `Dialect` counts it.
inline constexpr int kWrittenRelease = 203;

/// A value of TypeId. Fails for a type that has none.
int type_id(DType dtype);

/// A MetaGraph. The options are laid out as the reader's table says.
std::string encode(const Sketch& sketch, bool halves_weights);
/// The Primitive of one node, as a buffer of its own.
std::string encode_primitive(const Sketch::Node& node);

}  // namespace sporeling::ms
