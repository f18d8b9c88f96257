#include "runtime/lowering.h"

#include <algorithm>
#include <utility>

#include "base/integers.h"
#include "ir/ops/movement.h"
#include "kernels/copy.h"
#include "runtime/arena.h"
#include "runtime/split.h"

namespace sporeling {
namespace {

/// Bounds the recursion through concatenations of concatenations.
constexpr int kMaxNesting = 64;

View dense_view(Address address, const TensorType& type) {
  return {address, type.dtype, type.shape, dense_strides(type.shape)};
}

}  // namespace

Lowering::Lowering(const Graph& graph, const Weights& weights, const kernels::Kernels& kernels, WithoutPorts)
    : graph_(graph),
      weights_(weights),
      kernels_(kernels),
      uses_(count_uses(graph)),
      last_user_(graph.nodes.size(), kNoValue),
      output_index_(graph.nodes.size(), -1),
      slots_(graph.nodes.size()),
      is_absorbed_(graph.nodes.size()),
      postponed_(graph.nodes.size()),
      views_(graph.nodes.size()),
      places_(graph.nodes.size()) {
  for (ValueId value = 0; value < static_cast<ValueId>(graph.nodes.size()); ++value) {
    const auto* concat = graph[value].op.as<Concat>();
    int64_t first = 0;
    for (ValueId operand : graph[value].operands) {
      last_user_[operand] = value;
      if (concat == nullptr) continue;
      slots_[operand] = {value, first};
      first += shape(operand)[concat->axis];
    }
  }
}

Lowering::Lowering(const Graph& graph, const Weights& weights, const kernels::Kernels& kernels)
    : Lowering(graph, weights, kernels, WithoutPorts()) {
  for (const Port& input : graph.inputs) {
    plan_.input_types.push_back(graph[input.value].type);
    define(input.value, dense_view(add_buffer({Buffer::Kind::kInput}), graph[input.value].type));
  }
  for (const Port& output : graph.outputs) {
    output_index_[output.value] = static_cast<int>(plan_.output_types.size());
    plan_.output_types.push_back(graph[output.value].type);
    add_buffer({Buffer::Kind::kOutput});
  }
}

double Lowering::flops(ValueId value) const {
  return graph_[value].op.flops(describe_operands(graph_, graph_[value].operands), shape(value));
}

std::vector<Tensor> Lowering::later_operands(const Node& node) const {
  std::vector<Tensor> tensors;
  for (size_t i = 1; i < node.operands.size(); ++i) tensors.push_back(graph_[node.operands[i]].value->tensor());
  return tensors;
}

bool Lowering::begin(ValueId value) {
  origin_ = graph_[value].origin;
  return !is_ready(value) && !is_absorbed_[value];
}

View Lowering::view(ValueId value) {
  if (const auto lower = std::exchange(postponed_[value], nullptr)) {
    const OriginId asking = std::exchange(origin_, graph_[value].origin);
    lower(*this, value);
    origin_ = asking;
  }
  if (!views_[value]) define(value, hold(graph_[value].value->tensor()));
  return *views_[value];
}

View Lowering::read(const View& view, const Layout& layout) {
  if (const std::optional<View> as_it_is = collapse(view, layout)) return *as_it_is;
  const View arranged = allocate({view.dtype, view.shape}, layout.order);
  copy(view, arranged);
  // An empty tensor's strides say nothing, and nobody follows them.
  return collapse(arranged, layout).value_or(arranged);
}

View Lowering::write(ValueId value, const Layout& layout) {
  define(value, place(value, layout));
  return collapse(*views_[value], layout).value();
}

View Lowering::place(ValueId value, const Layout& layout, int depth) {
  if (!places_[value]) {
    const std::optional<View> suggested = suggest_place(value, layout, depth);
    places_[value] =
        suggested && collapse(*suggested, layout) ? *suggested : allocate(graph_[value].type, layout.order);
  }
  return *places_[value];
}

std::optional<View> Lowering::suggest_place(ValueId value, const Layout& layout, int depth) {
  if (output_index_[value] >= 0) return output_view(output_index_[value]);
  if (const Slot slot = slots_[value]; slot.concat != kNoValue && depth < kMaxNesting) {
    const int axis = graph_[slot.concat].op.as<Concat>()->axis;
    return place(slot.concat, Layout::loose(layout.order), depth + 1).sliced(axis, slot.first, shape(value)[axis]);
  }
  // A result that is to be transposed can often be written so that the transpose is dense.
  const ValueId user = sole_user(value);
  const auto* transpose = user != kNoValue ? graph_[user].op.as<Transpose>() : nullptr;
  return transpose != nullptr ? std::optional(allocate(graph_[value].type, transpose->order)) : std::nullopt;
}

View Lowering::allocate(const TensorType& type, const Dims& order) {
  return {add_buffer({.size = byte_size(type)}), type.dtype, type.shape, strides_in_order(type.shape, order)};
}

View Lowering::hold(const Tensor& tensor) {
  plan_.constants.push_back(tensor);
  return dense_view(add_buffer({Buffer::Kind::kConstant, tensor.bytes()}), tensor.type());
}

PackedWeights Lowering::packed(ValueId weights, const Packing& packing) {
  if (const Weights::Entry* ahead = weights_.find(graph_[weights].value.get(), packing)) {
    return {add_buffer({Buffer::Kind::kConstant, reinterpret_cast<const std::byte*>(weights_.data(*ahead))}),
            ahead->packing};
  }
  if (graph_[weights].is_constant()) {
    const auto late = weights_.pack_late(graph_[weights].value, packing);
    plan_.late_weights.push_back(late);
    return {add_buffer({Buffer::Kind::kConstant, late->packed.bytes()}), late->packing};
  }
  const auto made = packed_.find(weights);
  if (made != packed_.end() && made->second.packing.is_like(packing)) return made->second;
  const Address from = read(weights, Layout::dense(shape(weights).rank())).address;
  const Address to = allocate({DType::kF32, {packing.floats()}}, {0}).address;
  emit({concat("pack ", shape(weights)), {from, to}},
       [=](const Frame& frame) { packing.pack(frame.bytes(from), frame.floats(to)); });
  return packed_[weights] = {to, packing};
}

void Lowering::emit(StepNeeds needs, std::function<void(const Frame&)> run) {
  const int step = static_cast<int>(plan_.steps.size());
  for (const Address& address : needs.touched) {
    if (!address) continue;
    Buffer& buffer = plan_.buffers[address.buffer];
    if (buffer.first_step < 0) buffer.first_step = step;
    buffer.last_step = step;
  }
  const auto is_consumed = [&](const Address& address) { return address.buffer == needs.consumed.buffer; };
  if (needs.consumed && needs.consumed.offset == needs.result.offset &&
      std::count_if(needs.touched.begin(), needs.touched.end(), is_consumed) == 1) {
    Buffer& result = plan_.buffers[needs.result.buffer];
    if (result.first_step == step) result.may_replace = needs.consumed.buffer;
  }
  const size_t scratch = round_up(checked_mul(needs.scratch_floats, sizeof(float)), kAlignment);
  plan_.scratch_bytes = std::max(plan_.scratch_bytes, scratch);
  plan_.steps.push_back(
      {std::move(run), std::move(needs.kernel), needs.flops, origin_, needs.calls_observer, needs.place});
}

void Lowering::copy(const View& from, const View& to) {
  if (to.shape.contains(0) || (from.address == to.address && from.has_strides_of(to))) return;
  const kernels::StridedCopy copy(size_of(to.dtype), to.shape, from.strides, to.strides);
  const double work = kWorkPerElement * static_cast<double>(element_count(to.shape));
  emit({concat("copy ", to.shape), {from.address, to.address}},
       [copy, work, source = from.address, target = to.address](const Frame& frame) {
         split(frame.team, work, copy.parts(),
               [&](kernels::Range parts, int) { copy.run(frame.bytes(source), frame.bytes(target), parts); });
       });
}

Plan Lowering::finish() && {
  for (size_t i = 0; i < graph_.outputs.size(); ++i) {
    origin_ = graph_[graph_.outputs[i].value].origin;
    copy(view(graph_.outputs[i].value), output_view(i));
  }
  plan_.arena_bytes = plan_arena(plan_.buffers);
  plan_.flops = count_flops(graph_);
  for (const Node& node : graph_.nodes) plan_.work += node.op ? work_of(graph_, node) : 0;
  return std::move(plan_);
}

Address Lowering::add_buffer(const Buffer& buffer) {
  plan_.buffers.push_back(buffer);
  return {static_cast<int32_t>(plan_.buffers.size() - 1)};
}

View Lowering::output_view(size_t index) const {
  return dense_view({static_cast<int32_t>(graph_.inputs.size() + index)}, plan_.output_types[index]);
}

}  // namespace sporeling
