#include "formats/onnx/operators/windows.h"

#include "ir/ops/spatial.h"
#include "ir/undecided.h"

namespace sporeling::onnx {

std::vector<int64_t> entries(const Attributes& attributes, std::string_view name, size_t count, int64_t fallback) {
  std::vector<int64_t> values;
  if (attributes.has(name)) values = attributes.integers(name);
  if (values.empty()) values.assign(count, fallback);
  require(values.size() == count, "the attribute '", name, "' has ", values.size(), " entries, not ", count);
  return values;
}

Window::Padding padding_of(const FileNode& node) {
  using enum Window::Padding;
  return choose<Window::Padding>(node.attributes, "auto_pad",
                                 {{"NOTSET", kExplicit},
                                  {"", kExplicit},
                                  {"VALID", kExplicit},
                                  {"SAME_UPPER", kSameUpper},
                                  {"SAME_LOWER", kSameLower}});
}

Window read_window(const Call& call, const Dims& sizes) {
  const Attributes& attributes = call.attributes();
  const int rank = sizes.rank();
  const std::vector<int64_t> strides = entries(attributes, "strides", rank, 1);
  const std::vector<int64_t> dilations = entries(attributes, "dilations", rank, 1);
  std::vector<int64_t> pads = entries(attributes, "pads", 2 * rank, 0);

  Window window{.padding = padding_of(call.node())};
  const bool is_explicit = window.padding == Window::Padding::kExplicit;
  if (!is_explicit || attributes.text("auto_pad", "") == "VALID") pads.assign(pads.size(), 0);
  window.round_up = is_explicit && attributes.flag("ceil_mode");
  for (int i = 0; i < rank; ++i) window.axes.push_back({sizes[i], strides[i], dilations[i], pads[i], pads[rank + i]});
  window.check();
  return window;
}

/// The primitives check the weights against the window, so resized weights are an error and never a wrong result.
Window read_filter_window(const Call& call, ValueId x, ValueId weights) {
  require(call.rank(x) >= 3, "its input must have at least 3 axes, not ", call.rank(x));
  Dims sizes;
  for (int axis = 2; axis < call.rank(weights); ++axis) sizes.push_back(call.declared_extent(weights, axis));
  if (call.attributes().has("kernel_shape")) {
    sizes = Dims(call.attributes().integers("kernel_shape"));
  } else if (!is_static(sizes)) {
    throw Undecided();
  }
  require(sizes.rank() == call.rank(x) - 2, "its window has ", sizes.rank(), " axes, and its input has ",
          call.rank(x) - 2, " spatial ones");
  return read_window(call, sizes);
}

ValueId convolve(const Call& call, ValueId x, ValueId weights) {
  return call.emit(Conv{read_filter_window(call, x, weights), call.attributes().integer("group", 1)}, {x, weights});
}

ValueId average_pool(const Call& call, ValueId x) {
  const Pool::Kind kind =
      call.attributes().flag("count_include_pad") ? Pool::Kind::kMeanWithPadding : Pool::Kind::kMean;
  return call.emit(Pool{kind, read_window(call, Dims(call.attributes().integers("kernel_shape")))}, {x});
}

}  // namespace sporeling::onnx
