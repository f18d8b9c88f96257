#include "ir/ops/window.h"

#include <algorithm>
#include <limits>
#include <string_view>

#include "base/error.h"
#include "base/integers.h"
#include "base/shape.h"

namespace sporeling {
namespace {

void check_range(int64_t value, int64_t least, std::string_view name) {
  require(value >= least && value <= std::numeric_limits<int32_t>::max(), "a window's ", name, " must be at least ",
          least, " and below 2^31, not ", value);
}

}  // namespace

void Window::check() const {
  for (const WindowAxis& axis : axes) {
    check_range(axis.size, 1, "size");
    check_range(axis.stride, 1, "stride");
    check_range(axis.dilation, 1, "dilation");
    check_range(axis.pad_begin, 0, "padding");
    check_range(axis.pad_end, 0, "padding");
  }
}

double Window::taps() const {
  double count = 1;
  for (const WindowAxis& axis : axes) count *= static_cast<double>(axis.size);
  return count;
}

WindowAxis Window::resolve(int axis, int64_t input) const {
  WindowAxis resolved = axes[axis];
  if (padding == Padding::kExplicit) return resolved;
  const int64_t last_start = (ceil_div(input, resolved.stride) - 1) * resolved.stride;
  const int64_t total = std::max<int64_t>(last_start - input + resolved.span(), 0);
  resolved.pad_begin = padding == Padding::kSameUpper ? total / 2 : total - total / 2;
  resolved.pad_end = total - resolved.pad_begin;
  return resolved;
}

int64_t Window::output_extent(int axis, int64_t input) const {
  if (input == kDynamic) return kDynamic;
  const WindowAxis along = resolve(axis, input);
  const int64_t padded = checked_add(input, along.pad_begin + along.pad_end);
  if (padding != Padding::kExplicit) return ceil_div(input, along.stride);
  require(padded >= along.span(), "a window that spans ", along.span(), " does not fit along spatial axis ", axis,
          ", whose extent is ", input, ", or ", padded, " with padding");
  const int64_t slack = padded - along.span();
  if (!round_up) return slack / along.stride + 1;
  const int64_t last = ceil_div(slack, along.stride);
  return checked_mul(last, along.stride) < input + along.pad_begin ? last + 1 : last;
}

}  // namespace sporeling
