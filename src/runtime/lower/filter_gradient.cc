// A weight's gradient sums over every pixel of the batch. Where there are too few blocks of the result to share out,
// the pixels are cut into parts too. How many depends on shapes alone, so the bits do not depend on the team.

#include "base/integers.h"
#include "ir/ops/gradients.h"
#include "kernels/copy.h"
#include "runtime/lower/layer.h"
#include "runtime/lower/lower.h"
#include "runtime/split.h"

namespace sporeling {
namespace {

using kernels::Range;

constexpr int64_t kEnoughTasks = 16;
constexpr double kLeastPartWork = 200'000;

/// The axes batch, channels, height and width. One spatial axis is the height.
View with_four_axes(View view) {
  while (view.rank() < 4) {
    view.shape.push_back(1);
    view.strides.push_back(0);
  }
  return view;
}

/// Memory for the parts' results, and their sum.
class PartialSums {
 public:
  PartialSums(Lowering& lowering, int64_t count, int64_t floats)
      : count_(count),
        floats_(floats),
        total_(lowering.allocate({DType::kF32, {floats}}, {0}).address),
        parts_(count == 1 ? total_ : lowering.allocate({DType::kF32, {count, floats}}, {0, 1}).address) {}

  int64_t count() const { return count_; }
  Address total() const { return total_; }
  Address parts() const { return parts_; }
  float* part(const Frame& frame, int64_t index) const { return frame.floats(parts_) + index * floats_; }

  void add_up(const Frame& frame, const kernels::Kernels& kernels) const {
    if (count_ == 1) return;
    split(frame.team, kWorkPerElement * static_cast<double>(count_ * floats_), floats_, [&](Range some, int) {
      kernels.reduce_columns(ReduceKind::kSum, {part(frame, 0) + some.begin, floats_},
                             frame.floats(total_) + some.begin, {count_, some.size()});
    });
  }

 private:
  int64_t count_;
  int64_t floats_;
  Address total_;
  Address parts_;
};

int64_t parts_for(double flops, int64_t blocks, int64_t most) {
  const auto repaid = static_cast<int64_t>(flops / 2 / kLeastPartWork) / blocks;
  return std::clamp<int64_t>(std::min(kEnoughTasks / blocks, repaid), 1, most);
}

void lower_depthwise(Lowering& lowering, ValueId value, const Slides& slides) {
  const Node& node = lowering[value];
  const Layout layout = pixels_by_channels(node.type.shape.rank());
  const ImageSize outputs(lowering.shape(node.operands[0]));
  const ImageSize inputs(lowering.shape(node.operands[1]));
  const Matrix dy(lowering.read(node.operands[0], layout));
  const Matrix x(lowering.read(node.operands[1], layout));
  const int64_t lines = outputs.batch * outputs.height;
  const int64_t channels = inputs.channels;
  const int64_t floats = element_count(node.type.shape);
  const PartialSums sums(lowering, parts_for(lowering.flops(value), 1, lines), floats);
  Dims order = Dims::iota(node.type.shape.rank());
  std::rotate(order.begin(), order.begin() + 1, order.end());
  lowering.define(value, {sums.total(), DType::kF32, node.type.shape, strides_in_order(node.type.shape, order)});
  lowering.emit({concat("depthwise filter gradient ", lowering.shape(node.operands[0])),
                 {dy.address, x.address, sums.total(), sums.parts()},
                 lowering.flops(value)},
                [=, &kernels = lowering.kernels()](const Frame& frame) {
                  frame.team.run(sums.count(), [&](int64_t part, int) {
                    float* const taps = sums.part(frame, part);
                    std::fill_n(taps, floats, 0.0F);
                    const Range own = share_of(lines, sums.count(), part);
                    for (int64_t line = own.begin; line < own.end; ++line) {
                      const Range down = slides.y.taps(line % outputs.height, {0, inputs.height});
                      for (int64_t tap = down.begin * slides.x.size; tap < down.end * slides.x.size; ++tap) {
                        const Range pixels = landing(slides.x, tap % slides.x.size, outputs.width, inputs.width);
                        if (pixels.size() <= 0) continue;
                        const int64_t row = line / outputs.height * inputs.height +
                                            slides.y.start(line % outputs.height) +
                                            tap / slides.x.size * slides.y.dilation;
                        const int64_t first =
                            row * inputs.width + slides.x.start(pixels.begin) + tap % slides.x.size * slides.x.dilation;
                        kernels.add_products({frame.read(x)[first], x.step * slides.x.stride},
                                             {frame.read(dy)[line * outputs.width + pixels.begin], dy.step}, nullptr,
                                             taps + tap * channels, {pixels.size(), channels});
                      }
                    }
                  });
                  sums.add_up(frame, kernels);
                });
}

/// For each group, the product of two matrices whose depth is the pixels. The left has a row for each tap of each
/// channel of `windows`, and is gathered a block at a time. The right has a column for each channel of `matrix`.
class Correlation {
 public:
  Correlation(const kernels::Kernels& kernels, const View& windows, const View& matrix, const Shape& pixels,
              const std::array<WindowAxis, 2>& axes, int64_t groups)
      : kernels_(kernels),
        windows_(windows),
        matrix_(matrix),
        pixels_(pixels),
        axes_(axes),
        groups_(groups),
        channels_(windows.shape[1] / groups),
        columns_(matrix.shape[1] / groups),
        taps_(axes[0].size * axes[1].size) {
    constexpr int64_t kBlockRows = 192;
    constexpr int64_t kBlockColumns = 384;
    constexpr int64_t kBlockDepth = 256;
    const int64_t most_channels = round_up(ceil_div(kBlockRows, taps_), 4);
    channel_blocks_ = ceil_div(channels_, most_channels);
    block_columns_ = round_up(ceil_div(columns_, ceil_div(columns_, kBlockColumns)), kernels.panel_width);
    const int64_t lines = std::max<int64_t>(kBlockDepth / pixels[2], 1);
    chunk_ = {std::clamp<int64_t>(lines / pixels[1], 1, pixels[0]), ceil_div(pixels[1], ceil_div(pixels[1], lines))};
    // An odd number of cache lines, so that rows do not compete for the same sets.
    pitch_ = (ceil_div(chunk_.rows * chunk_.columns * pixels[2], kernels::kLineFloats) | 1) * kernels::kLineFloats;
    left_floats_ = ceil_div(channels_, channel_blocks_) * taps_ * pitch_;
  }

  int64_t blocks() const { return groups_ * channel_blocks_ * ceil_div(columns_, block_columns_); }
  int64_t chunks() const { return ceil_div(pixels_[0], chunk_.rows) * ceil_div(pixels_[1], chunk_.columns); }
  int64_t scratch_floats() const { return left_floats_ + pitch_ * (block_columns_ + kernels::kLineFloats); }

  /// `result` is [groups, channels, taps, columns].
  void multiply(const Frame& frame, int64_t block, Range chunks, float* result, float* scratch) const {
    const int64_t group = block % groups_;
    const Range channels = share_of(channels_, channel_blocks_, block / groups_ % channel_blocks_);
    const int64_t column = block / groups_ / channel_blocks_ * block_columns_;
    const int64_t columns = std::min(block_columns_, columns_ - column);
    const int64_t first_channel = group * channels_ + channels.begin;
    const Dims& steps = windows_.strides;
    const int64_t across = ceil_div(pixels_[1], chunk_.columns);
    for (int64_t chunk = chunks.begin; chunk < chunks.end; ++chunk) {
      const int64_t image = chunk / across * chunk_.rows;
      const int64_t line = chunk % across * chunk_.columns;
      const Shape own = {std::min(chunk_.rows, pixels_[0] - image), std::min(chunk_.columns, pixels_[1] - line),
                         pixels_[2]};
      const int64_t depth = own[0] * own[1] * own[2];
      const kernels::StridedCopy gather(sizeof(float),
                                        {channels.size(), axes_[0].size, axes_[1].size, own[0], own[1], own[2]},
                                        {steps[1], axes_[0].dilation * steps[2], axes_[1].dilation * steps[3], steps[0],
                                         axes_[0].stride * steps[2], axes_[1].stride * steps[3]},
                                        {taps_ * pitch_, axes_[1].size * pitch_, pitch_, own[1] * own[2], own[2], 1});
      gather.run(frame.floats(windows_.address) + image * steps[0] + first_channel * steps[1] +
                     line * axes_[0].stride * steps[2],
                 scratch);
      const Packing packing = Packing::of_matrix(kernels_, depth, columns, matrix_.strides[0], 1);
      const int64_t first_pixel = (image * pixels_[1] + line) * pixels_[2];
      packing.pack(frame.read(Matrix(matrix_))[first_pixel] + group * columns_ + column, scratch + left_floats_);
      packing.kernels->multiply({.a = {scratch, pitch_, depth},
                                 .b = scratch + left_floats_,
                                 .c = {result + first_channel * taps_ * columns_ + column, columns_},
                                 .extent = {channels.size() * taps_, columns},
                                 .accumulates = chunk > chunks.begin});
    }
  }

 private:
  const kernels::Kernels& kernels_;
  View windows_;
  View matrix_;
  Shape pixels_;  ///< Images, lines and width.
  std::array<WindowAxis, 2> axes_;
  int64_t groups_;
  int64_t channels_;
  int64_t columns_;
  int64_t taps_;
  int64_t channel_blocks_;
  int64_t block_columns_;
  kernels::Extent chunk_;  ///< The images and the lines of each that are multiplied at once.
  int64_t pitch_;
  int64_t left_floats_;
};

void lower_by_products(Lowering& lowering, ValueId value, const FilterGradient& gradient) {
  constexpr int64_t kSmallResult = 64 << 10;
  const Node& node = lowering[value];
  const Shape& shape = node.type.shape;
  const Shape& outputs = lowering.shape(node.operands[0]);
  const Layout layout = pixels_by_channels(shape.rank());
  std::array<WindowAxis, 2> axes;
  std::ranges::copy(gradient.window.axes, axes.begin());
  const bool is_pointwise =
      std::ranges::all_of(axes, [](const WindowAxis& axis) { return axis.size == 1 && axis.stride == 1; });
  // With one tap the sides can change places. Then the result needs no transposing, or else the narrower side is
  // gathered.
  const bool gathers_dy = is_pointwise && (element_count(shape) > kSmallResult || shape[0] < shape[1]);
  const View matrix = lowering.read(node.operands[gathers_dy ? 1 : 0], layout);
  const ValueId gathered = node.operands[gathers_dy ? 0 : 1];
  View windows = with_four_axes(lowering.view(gathered));
  Shape pixels = {outputs[0], outputs.rank() > 2 ? outputs[2] : 1, outputs.rank() > 3 ? outputs[3] : 1};
  if (const std::optional<View> rows = is_pointwise ? collapse(lowering.view(gathered), layout) : std::nullopt) {
    windows = with_four_axes(*rows);
    pixels = {matrix.shape[0], 1, 1};
  }
  const Correlation correlation(lowering.kernels(), windows, matrix, pixels, axes, gradient.groups);
  const double flops = lowering.flops(value);
  const PartialSums sums(lowering, parts_for(flops, correlation.blocks(), correlation.chunks()), element_count(shape));
  const Shape grouped = {gradient.groups, shape[0] / gradient.groups, element_count(shape) / shape[0]};
  const View result = {sums.total(), DType::kF32, grouped,
                       strides_in_order(grouped, gathers_dy ? Dims{0, 1, 2} : Dims{0, 2, 1})};
  lowering.emit({concat("filter gradient ", shape, " of ", matrix.shape[0]),
                 {windows.address, matrix.address, sums.total(), sums.parts()},
                 flops,
                 correlation.scratch_floats()},
                [=, &kernels = lowering.kernels()](const Frame& frame) {
                  frame.team.run(sums.count() * correlation.blocks(), [&](int64_t task, int member) {
                    const int64_t part = task / correlation.blocks();
                    correlation.multiply(frame, task % correlation.blocks(),
                                         share_of(correlation.chunks(), sums.count(), part), sums.part(frame, part),
                                         frame.scratch(member));
                  });
                  sums.add_up(frame, kernels);
                });
  lowering.define(value, reshape(lowering.read(result, Layout::dense(3)), shape).value());
}

}  // namespace

bool lower_filter_gradient(Lowering& lowering, ValueId value) {
  const Node& node = lowering[value];
  const auto* gradient = node.op.as<FilterGradient>();
  if (gradient == nullptr || gradient->window.axes.size() > 2) return false;
  if (gradient->groups > 1 && node.type.shape[0] == gradient->groups && node.type.shape[1] == 1) {
    lower_depthwise(lowering, value, Slides(gradient->window, lowering.shape(node.operands[1])));
    return true;
  }
  if (std::ranges::any_of(gradient->window.axes,
                          [](const WindowAxis& axis) { return axis.pad_begin + axis.pad_end > 0; }))
    return false;
  lower_by_products(lowering, value, *gradient);
  return true;
}

}  // namespace sporeling
