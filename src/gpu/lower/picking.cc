// Whatever takes rows by their indices: gathers, tables of bytes, and resizing.

#include <algorithm>

#include "base/integers.h"
#include "gpu/lower/formula.h"
#include "gpu/lower/rules.h"
#include "gpu_sources.h"
#include "ir/ops/gather.h"
#include "ir/ops/quantization.h"
#include "ir/ops/resize.h"
#include "runtime/lower/lower.h"

namespace sporeling::gpu {
namespace {

/// The last axis of the rows of the table `x` is the one to pick from.
Call pick_call(const DeviceLowering& lowering, const View& x, int64_t picks) {
  const int64_t columns = x.shape.back();
  const int64_t extent = x.shape[x.rank() - 2];
  const int64_t rows = element_count(x.shape) / columns / extent * picks;
  Call call(source::pick, is_float(x.dtype) ? lowering.width_for(columns) : 1);
  call.table("x", x).number("rows", rows).number("columns", columns).number("extent", extent).number("picks", picks);
  return call.over(ceil_div(columns, call.width()), rows);
}

void lower_gather(DeviceLowering& lowering, ValueId value) {
  if (lower_movement(lowering, value)) return;
  const Node& node = lowering[value];
  const auto* gather = node.op.as<Gather>();
  const View x = lowering.view(node.operands[gather != nullptr ? 0 : 1]);
  View indices = lowering.view(node.operands[gather != nullptr ? 1 : 0]);
  const int axis = gather != nullptr ? gather->axis : 0;
  const int inner = x.rank() - axis - 1;
  Call call =
      pick_call(lowering, lowering.table(x, Axes::split(Dims::iota(x.rank()), inner)), element_count(indices.shape));
  if (gather != nullptr) {
    const OriginId origin = node.origin;
    const std::string name = origin != kNoOrigin ? concat((*lowering.graph().origins)[origin], ": ") : "";
    const int64_t fault = lowering.add_fault(concat(name, "an index is outside an axis of extent ", x.shape[axis]));
    call.define("CHECKS", 1).fault_word().number("fault", fault);
  } else {
    indices.dtype = DType::kU8;
  }
  call.table("indices", lowering.table(indices, Axes::split(Dims::iota(indices.rank()), 0)));
  Formula::after(lowering, value)
      .launch(call, Axes::split(Dims::iota(node.type.shape.rank()), inner), concat("gather ", node.type.shape));
}

bool is_gather(const Graph& /*graph*/, const Node& node) {
  return node.op.as<Gather>() != nullptr || node.op.as<LookUp>() != nullptr;
}

template <typename T, typename Source>
View hold_list(DeviceLowering& lowering, DType dtype, const CountedVector<Source>& list) {
  const auto tensor = std::make_shared<const Tensor>(TensorType{dtype, {std::ssize(list)}});
  std::ranges::copy(list, tensor->elements<T>().begin());
  return lowering.resident(tensor, {}, tensor->shape(), false, [&] { return *tensor; });
}

void lower_resize(DeviceLowering& lowering, ValueId value) {
  const Node& node = lowering[value];
  View view = lowering.view(node.operands[0]);
  const std::vector<Resize::Pass> passes =
      node.op.as<Resize>()->passes({DType::kF32, view.shape}, node.type.shape, lowering.later_operands(node));
  if (passes.empty()) lowering.define(value, view);
  for (const Resize::Pass& pass : passes) {
    // The columns are the innermost of the other axes.
    Dims order = view.memory_order();
    order.erase(static_cast<int>(std::ranges::find(order, pass.axis) - order.begin()));
    Axes axes = Axes::split(order, 1);
    axes.rows.push_back(pass.axis);

    Call call = pick_call(lowering, lowering.table(view, axes), pass.type.shape[pass.axis]);
    call.define("BLENDS", 1).number("taps", pass.taps.count);
    call.pointer("indices", hold_list<int32_t>(lowering, DType::kI32, pass.taps.indices));
    call.pointer("weights", hold_list<float>(lowering, DType::kF32, pass.taps.weights));
    const std::string name = concat("resample ", pass.type.shape);
    if (&pass == &passes.back()) return Formula::after(lowering, value).launch(call, axes, name);
    view = lowering.allocate({DType::kF32, pass.type.shape}, axes.layout().order);
    lowering.launch(call.store_to(lowering.table(view, axes)), name);
  }
}

bool is_resize(const Graph& /*graph*/, const Node& node) {
  const auto* resize = node.op.as<Resize>();
  return resize != nullptr && gives_floats(node) && resize->coordinates != Resize::Coordinates::kCrop;
}

}  // namespace

const Rule kGather = {is_gather, lower_gather};
const Rule kResize = {is_resize, lower_resize};

}  // namespace sporeling::gpu
