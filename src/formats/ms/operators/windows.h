#pragma once

#include "formats/ms/call.h"
#include "ir/ops/window.h"

namespace sporeling::ms {

/// The schema's PadMode.
enum PadMode { kExplicitPadding, kSamePadding, kNoPadding };

/// An option with an entry for each spatial axis of x. MindIR may have one for all, or one for every axis.
Dims spatial_option(const Call& call, std::string_view name, int count, int64_t fallback = 1);
/// With the options "dilation" and "pad_mode".
Window read_window(const Call& call, const Dims& sizes, std::string_view strides, std::string_view pads);
/// Of the filters [channels, channels, window...].
Window filter_window(const Call& call, ValueId filters);

}  // namespace sporeling::ms
