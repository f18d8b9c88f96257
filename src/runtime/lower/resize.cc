#include "ir/ops/resize.h"

#include <algorithm>
#include <vector>

#include "runtime/lower/lower.h"
#include "runtime/split.h"

namespace sporeling {
namespace {

/// The resampling of one axis.
struct Pass {
  int position = 0;  ///< In the order of memory.
  int64_t extent = 0;
  int count = 1;
  CountedVector<int64_t> indices;
  CountedVector<float> weights;
};

bool changes_nothing(const Resize::Taps& taps, int64_t input) {
  if (taps.count != 1 || std::ssize(taps.indices) != input) return false;
  for (int64_t i = 0; i < input; ++i) {
    if (taps.indices[i] != i || taps.weights[i] != 1) return false;
  }
  return true;
}

/// `input` and `output` are collapsed to the axes outside the pass's, its own, and those inside.
void emit_pass(Lowering& lowering, Pass pass, const View& input, const View& output) {
  const double work = kWorkPerElement * pass.count * static_cast<double>(element_count(output.shape));
  lowering.emit({concat("resample ", output.shape), {input.address, output.address}},
                [=, pass = std::move(pass), &kernels = lowering.kernels()](const Frame& frame) {
                  split(frame.team, Grid{{output.shape[0], pass.extent}, work},
                        [&](kernels::Range outer, kernels::Range rows, int) {
                          const kernels::Taps taps = {pass.count, &pass.indices[rows.begin * pass.count],
                                                      &pass.weights[rows.begin * pass.count]};
                          for (int64_t i = outer.begin; i < outer.end; ++i) {
                            float* first =
                                frame.floats(output.address) + i * output.strides[0] + rows.begin * output.strides[1];
                            kernels.resample({frame.floats(input.address) + i * input.strides[0], input.strides[1]},
                                             {first, output.strides[1]}, {rows.size(), output.shape[2]}, taps);
                          }
                        });
                });
}

}  // namespace

bool lower_resize(Lowering& lowering, ValueId value) {
  const Node& node = lowering[value];
  const auto* resize = node.op.as<Resize>();
  if (resize == nullptr || resize->coordinates == Resize::Coordinates::kCrop) return false;
  View view = lowering.view(node.operands[0]);
  const int rank = view.rank();
  // An enlarged output is cheaper to make in the caller's layout than to transpose.
  const Dims order = lowering.is_output(value) ? Dims::iota(rank) : view.memory_order();

  // From the inside out, so that the last and largest pass has the longest rows.
  std::vector<Pass> passes;
  const Tensor target = lowering[node.operands[1]].value->tensor();
  for (int position = rank - 1; position >= 0; --position) {
    const int axis = static_cast<int>(order[position]);
    Resize::Taps taps = resize->taps(axis, view.shape, node.type.shape[axis], {&target, 1});
    if (changes_nothing(taps, view.shape[axis])) continue;
    passes.push_back({position,
                      node.type.shape[axis],
                      taps.count,
                      std::move(taps.indices),
                      {taps.weights.begin(), taps.weights.end()}});
  }
  // Shrinking comes first, so that nothing on the way is larger than both ends.
  std::stable_partition(passes.begin(), passes.end(),
                        [&](const Pass& pass) { return pass.extent < view.shape[order[pass.position]]; });

  if (passes.empty()) lowering.define(value, view);
  for (Pass& pass : passes) {
    const Layout layout = {order.slice(0, pass.position), {order[pass.position]}, order.slice(pass.position + 1, rank)};
    const View input = lowering.read(view, layout);
    view.shape[order[pass.position]] = pass.extent;
    const bool is_last = &pass == &passes.back();
    if (!is_last) view = lowering.allocate({DType::kF32, view.shape}, order);
    emit_pass(lowering, std::move(pass), input, is_last ? lowering.write(value, layout) : lowering.read(view, layout));
  }
  return true;
}

}  // namespace sporeling
