// The gradients that pass over their operands once or twice, so that memory bounds them.

#include "ir/ops/gradients.h"

#include "base/integers.h"
#include "ir/elements.h"
#include "ir/ops/gather.h"
#include "runtime/lower/layer.h"
#include "runtime/lower/lower.h"
#include "runtime/split.h"

namespace sporeling {
namespace {

using kernels::Range;

/// Sums over rows are made for so many at a time, whatever the team, and those are then added in order.
constexpr int64_t kRowsOfPart = 256;

double work_on(const Shape& shape) { return 2 * kWorkPerElement * static_cast<double>(element_count(shape)); }

/// The operands of ChannelSums or ChannelGradient, or the one of Moments.
class ChannelOperands {
 public:
  ChannelOperands(Lowering& lowering, const Node& node, const ChannelSums& bounds) : bounds_(bounds) {
    const Shape& shape = lowering.shape(node.operands[0]);
    extent = {element_count(shape) / shape[1], shape[1]};
    for (const ValueId operand : node.operands) {
      const bool is_whole = matrices_.size() < 2;
      needs.touched.push_back(
          matrices_.emplace_back(lowering.read(operand, is_whole ? pixels_by_channels(shape.rank()) : Layout::dense(1)))
              .address);
    }
    needs.kernel = concat(node.op.name(), " ", shape);
    work = work_on(shape);
  }

  const Matrix& operator[](size_t index) const { return matrices_[index]; }
  kernels::ConstRows rows(const Frame& frame, size_t index, int64_t first = 0) const {
    return {frame.read(matrices_[index])[first], matrices_[index].step};
  }
  kernels::Channels in(const Frame& frame, Range part) const {
    return {rows(frame, 0, part.begin),
            rows(frame, 1, part.begin),
            rows(frame, 2).data,
            rows(frame, 3).data,
            rows(frame, 4).data,
            bounds_.low,
            bounds_.high,
            {part.size(), extent.columns}};
  }

  kernels::Extent extent;
  StepNeeds needs;
  double work;

 private:
  std::vector<Matrix> matrices_;
  ChannelSums bounds_;
};

/// Chan's formula, in float64: each part has its mean, and its sum of squares about that.
void merge_moments(kernels::ConstRows parts, kernels::Extent extent, float* result, double* memory) {
  const int64_t count = ceil_div(extent.rows, kRowsOfPart);
  const std::span<double> means(memory, extent.columns);
  const std::span<double> squares(memory + extent.columns, extent.columns);
  std::fill_n(memory, 2 * extent.columns, 0);
  for (int64_t part = 0; part < count; ++part) {
    const Range rows = share_of(extent.rows, count, part);
    const double share = static_cast<double>(rows.size()) / static_cast<double>(rows.end);
    for (int64_t c = 0; c < extent.columns; ++c) {
      const double change = parts[part][c] - means[c];
      means[c] += change * share;
      squares[c] += parts[part][extent.columns + c] + change * change * share * static_cast<double>(rows.begin);
    }
  }
  for (int64_t c = 0; c < extent.columns; ++c) {
    result[c] = static_cast<float>(means[c]);
    result[extent.columns + c] = static_cast<float>(squares[c] / static_cast<double>(extent.rows));
  }
}

/// For Moments if there are no `bounds`.
void lower_sums(Lowering& lowering, ValueId value, const ChannelSums* bounds) {
  const ChannelOperands operands(lowering, lowering[value], bounds != nullptr ? *bounds : ChannelSums());
  const kernels::Extent extent = operands.extent;
  const int64_t count = ceil_div(extent.rows, kRowsOfPart);
  const Matrix parts(lowering.allocate({DType::kF32, {count, 2 * extent.columns}}, {0, 1}));
  const Address result = lowering.write(value, Layout::dense(2)).address;
  StepNeeds needs = operands.needs;
  needs.touched.insert(needs.touched.end(), {parts.address, result});
  needs.scratch_floats = 4 * extent.columns;
  lowering.emit(
      std::move(needs), [=, is_moments = bounds == nullptr, &kernels = lowering.kernels()](const Frame& frame) {
        split(frame.team, operands.work, count, [&](Range some, int) {
          for (int64_t part = some.begin; part < some.end; ++part) {
            const Range rows = share_of(extent.rows, count, part);
            const kernels::Rows sums = {frame.write(parts)[part], extent.columns};
            std::fill_n(sums.data, 2 * extent.columns, 0.0F);
            if (is_moments) {
              const kernels::ConstRows x = operands.rows(frame, 0, rows.begin);
              kernels.reduce_columns(ReduceKind::kMean, x, sums[0], {rows.size(), extent.columns});
              kernels.add_products(x, x, sums[0], sums[1], {rows.size(), extent.columns});
            } else {
              kernels.add_channel_sums(operands.in(frame, rows), sums);
            }
          }
        });
        if (is_moments)
          return merge_moments(frame.read(parts), extent, frame.floats(result),
                               reinterpret_cast<double*>(frame.scratch(0)));
        kernels.reduce_columns(ReduceKind::kSum, frame.read(parts), frame.floats(result), {count, 2 * extent.columns});
      });
}

void lower_channel_gradient(Lowering& lowering, ValueId value, const ChannelSums& bounds) {
  const ChannelOperands operands(lowering, lowering[value], bounds);
  const Matrix result(lowering.write(value, pixels_by_channels(lowering.shape(value).rank())));
  StepNeeds needs = operands.needs;
  needs.touched.push_back(needs.result = result.address);
  if (operands[0].step == result.step) needs.consumed = operands[0].address;
  lowering.emit(std::move(needs), [=, &kernels = lowering.kernels()](const Frame& frame) {
    split(frame.team, operands.work, operands.extent.rows, [&](Range rows, int) {
      kernels.channel_gradient(operands.in(frame, rows), operands.rows(frame, 5).data, operands.rows(frame, 6).data,
                               {frame.write(result)[rows.begin], result.step});
    });
  });
}

void lower_row_gradient(Lowering& lowering, ValueId value, std::optional<float> epsilon) {
  const Node& node = lowering[value];
  const int last = node.type.shape.rank() - 1;
  Dims others = lowering.view(node.operands[1]).memory_order();
  others.erase(static_cast<int>(std::ranges::find(others, last) - others.begin()));
  const Layout layout = {others, {last}};
  const Matrix dy(lowering.read(node.operands[0], layout));
  const Matrix x(lowering.read(node.operands[1], layout));
  const View rows = lowering.write(value, layout);
  const Matrix result(rows);
  const StepNeeds needs = {.kernel = concat("RowGradient ", rows.shape),
                           .touched = {dy.address, x.address, result.address},
                           .consumed = dy.step == result.step ? dy.address : Address(),
                           .result = result.address};
  lowering.emit(needs, [=, &kernels = lowering.kernels()](const Frame& frame) {
    split(frame.team, work_on(rows.shape), rows.shape[0], [&](Range part, int) {
      kernels.row_gradient(epsilon ? &*epsilon : nullptr, {frame.read(dy)[part.begin], dy.step},
                           {frame.read(x)[part.begin], x.step}, {frame.write(result)[part.begin], result.step},
                           {part.size(), rows.shape[1]});
    });
  });
}

void lower_max_pool_gradient(Lowering& lowering, ValueId value, const Window& window) {
  const Node& node = lowering[value];
  const Layout layout = pixels_by_channels(node.type.shape.rank());
  const Slides slides(window, node.type.shape);
  const ImageSize inputs(node.type.shape);
  const ImageSize outputs(lowering.shape(node.operands[0]));
  const Matrix dy(lowering.read(node.operands[0], layout));
  const Matrix x(lowering.read(node.operands[1], layout));
  const View sums = lowering.allocate(node.type, layout.order);
  lowering.define(value, sums);
  lowering.emit({concat("MaxPoolGradient ", node.type.shape), {dy.address, x.address, sums.address}},
                [=, &kernels = lowering.kernels()](const Frame& frame) {
                  split(frame.team, work_on(sums.shape), inputs.batch, [&](Range images, int) {
                    for (int64_t i = images.begin; i < images.end; ++i) {
                      const auto image = [&](Address address, int64_t step, const ImageSize& size) {
                        return kernels::Image{frame.floats(address) + i * size.pixels() * step,
                                              size.height,
                                              size.width,
                                              step,
                                              size.width * step,
                                              size.height};
                      };
                      const kernels::Image target = image(sums.address, inputs.channels, inputs);
                      std::fill_n(target.data, inputs.pixels() * inputs.channels, 0.0F);
                      kernels.add_to_maxima({image(x.address, x.step, inputs),
                                             image(dy.address, dy.step, outputs),
                                             slides.y,
                                             slides.x,
                                             {0, outputs.height},
                                             inputs.channels},
                                            target);
                    }
                  });
                });
}

/// The gradient of an embedding. It is done in order, since rows may repeat.
void lower_row_sums(Lowering& lowering, ValueId value) {
  const Node& node = lowering[value];
  const int rank = node.type.shape.rank();
  const Layout layout = {{0}, Dims::iota(rank).slice(1, rank)};
  const View indices = lowering.read(node.operands[1], Layout::dense(2));
  const Matrix updates(lowering.read(node.operands[2], layout));
  const View whole = lowering.allocate(node.type, Dims::iota(rank));
  lowering.define(value, whole);
  lowering.copy(lowering.view(node.operands[0]), whole);
  const int64_t width = element_count(whole.shape) / whole.shape[0];
  lowering.emit({concat("add rows ", whole.shape), {indices.address, updates.address, whole.address}},
                [=, &kernels = lowering.kernels()](const Frame& frame) {
                  const Tensor places = Tensor::borrow({indices.dtype, indices.shape}, frame.bytes(indices.address));
                  for (int64_t i = 0; i < indices.shape[0]; ++i) {
                    float* row =
                        frame.floats(whole.address) + checked_index(load<int64_t>(places, i), whole.shape[0]) * width;
                    kernels.binary(BinaryKind::kAdd, {{row, 0}}, {{frame.read(updates)[i], 0}}, {row, 0}, {1, width});
                  }
                });
}

bool adds_rows(const Lowering& lowering, const Node& node) {
  const auto* scatter = node.op.as<Scatter>();
  if (scatter == nullptr || scatter->merge != ReduceKind::kSum) return false;
  const Shape& indices = lowering.shape(node.operands[1]);
  return indices.rank() == 2 && indices[1] == 1 && node.type.shape.rank() > 1;
}

}  // namespace

bool lower_gradient(Lowering& lowering, ValueId value) {
  const Node& node = lowering[value];
  if (node.op.as<Moments>() != nullptr || node.op.as<ChannelSums>() != nullptr) {
    lower_sums(lowering, value, node.op.as<ChannelSums>());
  } else if (const auto* channels = node.op.as<ChannelGradient>()) {
    lower_channel_gradient(lowering, value, channels->bounds);
  } else if (const auto* rows = node.op.as<RowGradient>()) {
    lower_row_gradient(lowering, value, rows->epsilon);
  } else if (const auto* pool = node.op.as<MaxPoolGradient>(); pool != nullptr && pool->window.axes.size() <= 2) {
    lower_max_pool_gradient(lowering, value, pool->window);
  } else if (adds_rows(lowering, node)) {
    lower_row_sums(lowering, value);
  } else {
    return false;
  }
  return true;
}

}  // namespace sporeling
