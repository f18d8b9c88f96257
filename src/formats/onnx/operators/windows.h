#pragma once

#include "formats/onnx/call.h"
#include "ir/ops/window.h"

// The attributes that convolutions and pools share.

namespace sporeling::onnx {

Window::Padding padding_of(const FileNode& node);

/// The attribute `name`, which has `count` entries. Some exporters spell the default as an empty list.
std::vector<int64_t> entries(const Attributes& attributes, std::string_view name, size_t count, int64_t fallback);

Window read_window(const Call& call, const Dims& sizes);
/// The window of a convolution of x with these weights.
Window read_filter_window(const Call& call, ValueId x, ValueId weights);

/// Without a bias.
ValueId convolve(const Call& call, ValueId x, ValueId weights);
ValueId average_pool(const Call& call, ValueId x);

}  // namespace sporeling::onnx
