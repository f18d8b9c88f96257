// Whatever sums along rows: reductions, normalisation and softmax.

#include "gpu/lower/rows.h"

#include <algorithm>
#include <bit>

#include "base/integers.h"
#include "gpu/lower/formula.h"
#include "gpu/lower/rules.h"
#include "gpu_sources.h"
#include "ir/ops/reductions.h"

namespace sporeling::gpu {
namespace {

/// For a team that sums `terms` vectors, for each of `vectors` places in each of the `rows`.
Call team_call(const DeviceLowering& lowering, const char* source, int64_t width, int64_t terms, int64_t vectors,
               int64_t rows) {
  const Description& device = lowering.device();
  // A CPU gains nothing from a team. The size is coarse, since each is another program.
  const int64_t wanted = !device.is_gpu || terms < 8 ? 1 : terms < 1024 ? 32 : 256;
  const int64_t room = std::max<int64_t>(device.local_bytes / (2 * width * int64_t{sizeof(float)}), 1);
  const int64_t team = std::bit_floor(static_cast<uint64_t>(std::min({wanted, room, device.largest_group})));
  Call call(concat(source::team, source), width);
  return call.define("TEAM", team).over(team, vectors, rows, team);
}

/// The axes of `order` that are among `chosen` are the columns.
Axes along(const Dims& order, const Dims& chosen) {
  Axes axes;
  for (const int64_t axis : order) (chosen.contains(axis) ? axes.columns : axes.rows).push_back(axis);
  return axes;
}

const char* name_of(ReduceKind kind) {
  switch (kind) {
    case ReduceKind::kProduct: return "PRODUCT";
    case ReduceKind::kMin: return "MINIMUM";
    case ReduceKind::kMax: return "MAXIMUM";
    default: return "SUM";
  }
}

void lower_reduce(DeviceLowering& lowering, ValueId value) {
  const Node& node = lowering[value];
  const Reduce& reduce = *node.op.as<Reduce>();
  const View x = lowering.view(node.operands[0]);
  const Dims order = x.memory_order();
  const int64_t results = element_count(node.type.shape);
  const int64_t terms = element_count(x.shape) / results;
  const auto launch = [&](Call call, const Axes& axes, bool is_along_rows) {
    call.define("KIND", name_of(reduce.kind)).define("ALONG_ROWS", is_along_rows ? 1 : 0);
    call.real("divisor", reduce.kind == ReduceKind::kMean ? static_cast<float>(terms) : 1);
    Formula::after(lowering, value).launch(call, axes, concat("reduce ", x.shape));
  };

  Axes axes = along(order, reduce.axes);
  if (order.empty() || reduce.axes.contains(order.back()))
    return launch(row_call(lowering, source::reduce, lowering.table(x, axes)), axes, true);
  const Dims reduced = std::exchange(axes.columns, {order.back()});
  axes.rows.erase(axes.rows.rank() - 1);
  for (const int64_t axis : reduced) axes.rows.push_back(axis);
  const int64_t columns = x.shape[order.back()];
  const int64_t width = lowering.width_for(columns);
  Call call = team_call(lowering, source::reduce, width, terms, ceil_div(columns, width), results / columns);
  launch(call.table("x", lowering.table(x, axes)).number("columns", columns).number("terms", terms), axes, false);
}

void lower_normalize(DeviceLowering& lowering, ValueId value) {
  const Normalize& normalize = *lowering[value].op.as<Normalize>();
  const View x = lowering.view(lowering[value].operands[0]);
  const Axes axes = along(x.memory_order(), Dims::iota(x.rank()).slice(normalize.first_axis, x.rank()));
  Call call = row_call(lowering, source::normalize, lowering.table(x, axes));
  Formula::after(lowering, value).launch(call.real("epsilon", normalize.epsilon), axes, concat("normalize ", x.shape));
}

void lower_softmax(DeviceLowering& lowering, ValueId value) {
  const Softmax& softmax = *lowering[value].op.as<Softmax>();
  const View x = lowering.view(lowering[value].operands[0]);
  const Axes axes = along(x.memory_order(), {softmax.axis});
  Call call = row_call(lowering, source::softmax, lowering.table(x, axes));
  call.define("LOGARITHM", softmax.logarithm ? 1 : 0).define("NAN_AS_ZERO", 0);
  Formula::after(lowering, value).launch(call, axes, concat("softmax ", x.shape));
}

template <typename P>
bool is_of_floats(const Graph& /*graph*/, const Node& node) {
  return node.op.as<P>() != nullptr && gives_floats(node);
}

}  // namespace

Call row_call(const DeviceLowering& lowering, const char* source, const View& x) {
  const int64_t columns = x.shape.back();
  const int64_t width = lowering.width_for(columns);
  return team_call(lowering, source, width, ceil_div(columns, width), 1, element_count(x.shape) / columns)
      .table("x", x)
      .number("columns", columns);
}

const Rule kReduce = {is_of_floats<Reduce>, lower_reduce};
const Rule kNormalize = {is_of_floats<Normalize>, lower_normalize};
const Rule kSoftmax = {is_of_floats<Softmax>, lower_softmax};

}  // namespace sporeling::gpu
