#include "ir/ops/reductions.h"

#include <algorithm>

#include "base/integers.h"
#include "runtime/lower/fusion.h"
#include "runtime/lower/lower.h"
#include "runtime/lower/rounding.h"
#include "runtime/split.h"

namespace sporeling {
namespace {

using kernels::Range;

/// A matrix whose columns are `axes`, and whose rows are the other axes in the order that they lie in.
Layout with_columns(const View& view, const Dims& axes) {
  Dims others;
  for (int64_t axis : view.memory_order()) {
    if (!axes.contains(axis)) others.push_back(axis);
  }
  return {others, axes};
}

double work_of(const View& view, int passes) {
  return kWorkPerElement * passes * static_cast<double>(element_count(view.shape));
}

/// The axes outside the reduced ones, the reduced ones, and those inside them in memory.
struct Nesting {
  Nesting(const View& view, const Dims& axes) {
    for (int64_t axis : view.memory_order()) {
      if (axes.contains(axis) && view.shape[axis] > 1) {
        for (int64_t between : inner) outer.push_back(between);
        inner = {};
        reduced.push_back(axis);
      } else {
        (reduced.empty() ? outer : inner).push_back(axis);
      }
    }
  }

  Dims outer;
  Dims reduced;
  Dims inner;
};

/// Where other axes lie inside the reduced ones, as an image's channels do.
bool take_mean_of_bytes(Lowering& lowering, ValueId value, const Dims& axes, const ByteSource& source) {
  const View view = lowering.view(source.bytes);
  const Nesting nesting(view, axes);
  const int64_t count = element_count(view.shape.permuted(nesting.reduced));
  if (nesting.inner.empty() || count > kernels::ByteStencil::kMaxMeanTaps ||
      lowering[source.zero_point].type.dtype != DType::kU8)
    return false;
  const Layout layout = {nesting.outer, nesting.reduced, nesting.inner};
  const View input = lowering.read(view, layout);
  const RunScale scale(lowering, source.scale, source.zero_point);
  const Matrix output(lowering.write(value, layout));
  StepNeeds needs = {concat("int8 mean ", input.shape), {input.address, output.address}};
  scale.describe(needs);
  constexpr int64_t kLine = kernels::kLineFloats * sizeof(float);
  const Grid grid = {{input.shape[0], ceil_div(input.shape[2], kLine)}, work_of(input, 1) / 2};
  lowering.emit(std::move(needs), [=, &kernels = lowering.kernels()](const Frame& frame) {
    split(frame.team, grid, [&](Range part, Range lines, int) {
      const int64_t column = lines.begin * kLine;
      for (int64_t i = part.begin; i < part.end; ++i) {
        auto* bytes = reinterpret_cast<uint8_t*>(frame.bytes(input.address)) + i * input.strides[0] + column;
        kernels.pool_bytes({.input = {bytes, 1, count, input.strides[1], 0, 1},
                            .output = {frame.write(output)[i] + column},
                            .width = 1,
                            .x = {count},
                            .rows = {0, 1},
                            .channels = std::min(lines.end * kLine, input.shape[2]) - column},
                           kernels::PoolKind::kMean, scale.in(frame));
      }
    });
  });
  return true;
}

}  // namespace

bool lower_softmax(Lowering& lowering, ValueId value) {
  const auto* softmax = lowering[value].op.as<Softmax>();
  if (softmax == nullptr || softmax->logarithm) return false;
  const View view = lowering.view(lowering[value].operands[0]);
  const Layout layout = with_columns(view, {softmax->axis});
  const View rows = lowering.read(view, layout);
  const Matrix input(rows);
  const Matrix output(lowering.write(value, layout));
  const kernels::Extent extent = {rows.shape[0], rows.shape[1]};
  lowering.emit({concat("softmax ", rows.shape), {input.address, output.address}},
                [=, work = work_of(rows, 3), &kernels = lowering.kernels()](const Frame& frame) {
                  split(frame.team, work, extent.rows, [&](Range part, int) {
                    kernels.softmax({{frame.read(input)[part.begin], input.step},
                                     {frame.write(output)[part.begin], output.step},
                                     {part.size(), extent.columns}});
                  });
                });
  return true;
}

bool lower_normalize(Lowering& lowering, ValueId value) {
  const auto* normalize = lowering[value].op.as<Normalize>();
  if (normalize == nullptr) return false;
  const View view = lowering.view(lowering[value].operands[0]);
  const Dims axes = Dims::iota(view.rank()).slice(normalize->first_axis, view.rank());
  const Layout layout = with_columns(view, axes);
  Fusion fusion(value, view.rank() - 1, std::nullopt);
  if (axes.rank() == 1) fusion.extend(lowering);
  const View rows = lowering.read(view, layout);
  const Matrix input(rows);
  const Matrix output(lowering.write(fusion.result(), layout));
  const kernels::Extent extent = {rows.shape[0], rows.shape[1]};
  StepNeeds needs = {concat("normalize ", rows.shape), {input.address, output.address}};
  fusion.describe(needs);
  lowering.emit(std::move(needs), [=, work = work_of(rows, 2), epsilon = normalize->epsilon,
                                   &kernels = lowering.kernels()](const Frame& frame) {
    split(frame.team, work, extent.rows, [&](Range part, int) {
      kernels.normalize({frame.read(input)[part.begin], input.step}, {frame.write(output)[part.begin], output.step},
                        {part.size(), extent.columns}, epsilon, fusion.in(frame));
    });
  });
  return true;
}

bool lower_reduce(Lowering& lowering, ValueId value) {
  const auto* reduce = lowering[value].op.as<Reduce>();
  if (reduce == nullptr) return false;
  const std::optional<ByteSource> source = byte_source(lowering.graph(), lowering[value].operands[0]);
  if (source && reduce->kind == ReduceKind::kMean && take_mean_of_bytes(lowering, value, reduce->axes, *source))
    return true;
  const View view = lowering.view(lowering[value].operands[0]);
  const Nesting nesting(view, reduce->axes);
  const Layout layout = {nesting.outer, nesting.reduced, nesting.inner};
  const bool is_along_rows = nesting.inner.empty();
  const View input = lowering.read(view, is_along_rows ? Layout{nesting.outer, nesting.reduced} : layout);
  const Matrix output(lowering.write(value, layout));
  StepNeeds needs = {concat("reduce ", input.shape), {input.address, output.address}};
  const double work = work_of(input, 1);
  const ReduceKind kind = reduce->kind;
  const kernels::Kernels* kernels = &lowering.kernels();

  if (is_along_rows) {
    lowering.emit(std::move(needs), [=, rows = Matrix(input)](const Frame& frame) {
      split(frame.team, work, input.shape[0], [&](Range part, int) {
        kernels->reduce_rows(kind, {frame.read(rows)[part.begin], rows.step},
                             {frame.write(output)[part.begin], output.step}, {part.size(), input.shape[1]});
      });
    });
    return true;
  }
  const Grid grid = {{input.shape[0], ceil_div(input.shape[2], kernels::kLineFloats)}, work};
  lowering.emit(std::move(needs), [=](const Frame& frame) {
    split(frame.team, grid, [&](Range part, Range lines, int) {
      const int64_t column = lines.begin * kernels::kLineFloats;
      const int64_t columns = std::min(lines.end * kernels::kLineFloats, input.shape[2]) - column;
      for (int64_t i = part.begin; i < part.end; ++i) {
        kernels->reduce_columns(kind, {frame.floats(input.address) + i * input.strides[0] + column, input.strides[1]},
                                frame.write(output)[i] + column, {input.shape[1], columns});
      }
    });
  });
  return true;
}

}  // namespace sporeling
