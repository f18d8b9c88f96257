#include "ir/ops/spatial.h"

#include "formats/onnx/operator_table.h"

namespace sporeling::onnx {
namespace {

int spatial_rank(const Call& call) {
  require(call.rank(call.input(0)) >= 3, "its input must have at least 3 axes, not ", call.rank(call.input(0)));
  return call.rank(call.input(0)) - 2;
}

/// The attribute `name`, which has `count` entries. Some exporters spell the default as an empty list.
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

void screen_window(const FileNode& node) { padding_of(node); }

Window read_window(const Call& call, const Dims& sizes) {
  const Attributes& attributes = call.attributes();
  const int rank = spatial_rank(call);
  require(sizes.rank() == rank, "its window has ", sizes.rank(), " axes, and its input has ", rank, " spatial ones");
  const std::vector<int64_t> strides = entries(attributes, "strides", rank, 1);
  const std::vector<int64_t> dilations = entries(attributes, "dilations", rank, 1);
  std::vector<int64_t> pads = entries(attributes, "pads", 2 * rank, 0);

  Window window{.padding = padding_of(call.node())};
  const bool is_explicit = window.padding == Window::Padding::kExplicit;
  if (!is_explicit || attributes.text("auto_pad", "") == "VALID") pads.assign(pads.size(), 0);
  window.round_up = is_explicit && attributes.flag("ceil_mode");
  for (int i = 0; i < rank; ++i) window.axes.push_back({sizes[i], strides[i], dilations[i], pads[i], pads[rank + i]});
  return window;
}

/// Conv checks the weights against its window, so resized weights are an error and never a wrong result.
Dims conv_window_sizes(const Call& call) {
  if (call.attributes().has("kernel_shape")) return Dims(call.attributes().integers("kernel_shape"));
  Dims sizes;
  for (int axis = 2; axis < call.rank(call.input(1)); ++axis)
    sizes.push_back(call.declared_extent(call.input(1), axis));
  require_support(is_static(sizes), "a window whose size depends on the inputs' sizes is not supported");
  return sizes;
}

ValueId conv(Call& call) {
  const Conv primitive{read_window(call, conv_window_sizes(call)), call.attributes().integer("group", 1)};
  const ValueId y = call.emit(primitive, {call.input(0), call.input(1)});
  return call.has_input(2) ? call.add(y, call.per_channel(call.input(2), y)) : y;
}

ValueId pool(const Call& call, Pool::Kind kind) {
  return call.emit(Pool{kind, read_window(call, Dims(call.attributes().integers("kernel_shape")))}, {call.input(0)});
}

ValueId average_pool(Call& call) {
  return pool(call, call.attributes().flag("count_include_pad") ? Pool::Kind::kMeanWithPadding : Pool::Kind::kMean);
}

void screen_max_pool(const FileNode& node) {
  screen_window(node);
  require_support(!node.has_output(1), "the output of indices is not supported");
}

ValueId max_pool(Call& call) { return pool(call, Pool::Kind::kMax); }

template <ReduceKind kKind>
ValueId global_pool(Call& call) {
  return call.reduce(kKind, call.input(0), axis_range(2, 2 + spatial_rank(call)));
}

constexpr Operator kOperators[] = {
    {"AveragePool", 1, average_pool, "auto_pad ceil_mode count_include_pad dilations kernel_shape pads strides",
     screen_window},
    {"Conv", 3, conv, "auto_pad dilations group kernel_shape pads strides", screen_window},
    {"GlobalAveragePool", 1, global_pool<ReduceKind::kMean>},
    {"GlobalMaxPool", 1, global_pool<ReduceKind::kMax>},
    {"MaxPool", 1, max_pool, "auto_pad ceil_mode dilations kernel_shape pads storage_order strides", screen_max_pool},
};

}  // namespace

std::span<const Operator> spatial_operators() { return kOperators; }

}  // namespace sporeling::onnx
