#include "gpu/lower/image.h"

#include <algorithm>

#include "gpu/lower/rules.h"

namespace sporeling::gpu {

Sliding::Sliding(const Window& window, const Shape& from, const Shape& to) {
  const int count = static_cast<int>(window.axes.size());
  for (int axis = 0; axis < count; ++axis) {
    const int own = 2 - count + axis;
    input[own] = from[from.rank() - count + axis];
    output[own] = to[2 + axis];
    axes[own] = window.resolve(axis, input[own]);
  }
}

bool Sliding::suits(const Window& window, const Node& node) {
  const auto is_near = [](const WindowAxis& axis) {
    return std::max({axis.span(), axis.stride, axis.dilation, axis.pad_begin, axis.pad_end}) < kMostElements / 16;
  };
  return gives_floats(node) && !window.axes.empty() && window.axes.size() <= 2 && window.taps() < kMostElements &&
         std::ranges::all_of(window.axes, is_near);
}

bool Sliding::is_padded() const {
  return std::ranges::any_of(axes, [](const WindowAxis& axis) { return axis.pad_begin > 0 || axis.pad_end > 0; });
}

void Sliding::describe(Call& call, const View& image) const {
  call.pointer("a", image).number("image_step", image.strides[0]);
  call.number("line_step", image.rank() == 4 ? image.strides[2] : 0).number("pixel_step", image.strides.back());
  describe(call);
}

void Sliding::describe(Call& call) const {
  call.number("height", input[0]).number("width", input[1]);
  call.number("out_height", output[0]).number("out_width", output[1]);
  for (const auto& [axis, name] : {std::pair(axes[0], "_y"), std::pair(axes[1], "_x")}) {
    call.number(concat("size", name), axis.size).number(concat("stride", name), axis.stride);
    call.number(concat("dilation", name), axis.dilation);
    call.number(concat("pad", name), axis.pad_begin).number(concat("end_pad", name), axis.pad_end);
  }
}

std::string Sliding::name() const { return concat(axes[0].size, "x", axes[1].size, "/", axes[1].stride); }

Axes pixel_axes(int rank) {
  Axes axes = {Dims::iota(rank), {1}};
  axes.rows.erase(1);
  return axes;
}

View with_channels_last(DeviceLowering& lowering, ValueId value) {
  const Layout layout = pixel_axes(lowering.shape(value).rank()).layout();
  return lowering.read(value, layout).permuted(inverse_of(layout.order));
}

}  // namespace sporeling::gpu
