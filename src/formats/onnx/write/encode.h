#pragma once

#include <string>

#include "formats/writing/sketch.h"

namespace sporeling::onnx {

/// Or the next, for weights that need it.
inline constexpr int kWrittenOpset = 20;

/// A value of TensorProto.DataType. Fails for a type that the operator set lacks.
int type_code(DType dtype);

/// A ModelProto. An option that is a graph holds the number of a body.
std::string encode(const Sketch& sketch, bool halves_weights);

}  // namespace sporeling::onnx
