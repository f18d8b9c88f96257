#include "formats/ms/operators/windows.h"

#include "ir/undecided.h"

namespace sporeling::ms {

Dims spatial_option(const Call& call, std::string_view name, int count, int64_t fallback) {
  const Dims given = call.options().dims(name);
  if (given.rank() <= 1) return Dims::filled(count, given.empty() ? fallback : given[0]);
  if (given.rank() == count) return given;
  require(given.rank() == count + 2, "its option '", name, "' is ", given);
  const int first = call.dialect().has_channels_last ? 1 : 2;
  return given.slice(first, first + count);
}

Window read_window(const Call& call, const Dims& sizes, std::string_view strides, std::string_view pads) {
  const int count = sizes.rank();
  const int64_t mode = call.options().integer("pad_mode");
  require(mode >= kExplicitPadding && mode <= kNoPadding, "its pad_mode is number ", mode);
  const Dims steps = spatial_option(call, strides, count);
  const Dims dilations = spatial_option(call, "dilation", count);
  Dims amounts = call.options().dims(pads);
  if (amounts.rank() < 2 * count || mode == kSamePadding) amounts = Dims::filled(2 * count, 0);
  Window window{.padding = mode == kSamePadding ? Window::Padding::kSameUpper : Window::Padding::kExplicit};
  for (int64_t i = 0; i < count; ++i)
    window.axes.push_back({sizes[i], steps[i], dilations[i], amounts[2 * i], amounts[2 * i + 1]});
  window.check();
  return window;
}

Window filter_window(const Call& call, ValueId filters) {
  require(call.rank(filters) >= 3, "its weights must have at least 3 axes, not ", call.rank(filters));
  const Shape sizes = call.builder().type(filters).shape.slice(2, call.rank(filters));
  if (!is_static(sizes)) throw Undecided();
  return read_window(call, sizes, "stride", "pad_list");
}

}  // namespace sporeling::ms
