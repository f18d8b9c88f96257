#include "ir/ops/overlap.h"

#include <algorithm>

#include "base/integers.h"
#include "ir/elements.h"
#include "runtime/lower/layer.h"
#include "runtime/lower/lower.h"
#include "runtime/split.h"

namespace sporeling {

using kernels::Range;

bool lower_overlap(Lowering& lowering, ValueId value) {
  const Node& node = lowering[value];
  const auto* overlap = node.op.as<Overlap>();
  if (overlap == nullptr || overlap->window.axes.size() > 2) return false;
  const std::vector<int64_t> crops = load_all<int64_t>(lowering[node.operands[2]].value->tensor());
  const auto slide = [&](size_t axis) {
    const WindowAxis& along = overlap->window.axes[axis];
    return kernels::Slide{along.size, along.stride, along.dilation, crops[axis]};
  };
  const kernels::Slide down = crops.size() == 2 ? slide(0) : kernels::Slide();
  const kernels::Slide across = slide(crops.size() - 1);

  const Dims rows = crops.size() == 2 ? Dims{3} : Dims();
  const View x = lowering.read(node.operands[0], {{0}, rows, {std::ssize(crops) + 2}, {1}, {2}});
  const Matrix weights =
      node.operands.size() > 3 ? Matrix(lowering.read(node.operands[3], Layout::loose({0, 1}))) : Matrix();
  const Layout layout = pixels_by_channels(node.type.shape.rank());
  const Fusion fusion = Fusion(value, 1, layout).extend(lowering);
  const Matrix output(lowering.write(fusion.result(), layout));
  const ImageSize size(node.type.shape);
  StepNeeds needs = {concat("overlap ", node.type.shape), {x.address, weights.address, output.address}};
  fusion.describe(needs);
  const double work = kWorkPerElement * static_cast<double>(element_count(x.shape) + element_count(node.type.shape));
  lowering.emit(std::move(needs), [=, &kernels = lowering.kernels()](const Frame& frame) {
    split(frame.team, work, size.batch * size.height, [&](Range lines, int) {
      for (int64_t line = lines.begin; line < lines.end; ++line) {
        const kernels::Rows pixels = {frame.write(output)[line * size.width], output.step};
        const int64_t runs = pixels.step == size.channels ? 1 : size.width;
        for (int64_t i = 0; i < runs; ++i) std::fill_n(pixels[i], size.channels * size.width / runs, 0.0F);
        for (int64_t tap = 0; tap < down.size * across.size; ++tap) {
          const int64_t reach = line % size.height + down.pad_begin - tap / across.size * down.dilation;
          const Range taken = landing(across, tap % across.size, x.shape[2], size.width);
          if (reach < 0 || reach % down.stride != 0 || reach / down.stride >= x.shape[1] || taken.size() <= 0) continue;
          const float* from = frame.floats(x.address) + line / size.height * x.strides[0] +
                              reach / down.stride * x.strides[1] + taken.begin * x.strides[2] + tap * x.strides[3];
          const kernels::Rows to = {pixels[across.start(taken.begin) + tap % across.size * across.dilation],
                                    pixels.step * across.stride};
          kernels.finish(
              {from, x.strides[2]}, to, {taken.size(), size.channels},
              {.scale = weights.address ? frame.read(weights)[tap] : nullptr, .residual = {to.data, to.step}});
        }
        kernels.finish({pixels.data, pixels.step}, pixels, {size.width, size.channels},
                       fusion.in(frame).at(line * size.width, 0));
      }
    });
  });
  return true;
}

}  // namespace sporeling
