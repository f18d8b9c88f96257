#include <algorithm>
#include <array>
#include <vector>

#include "base/error.h"
#include "ir/ops/foreign.h"
#include "ir/ops/probe.h"
#include "ir/ops/resize.h"
#include "runtime/lower/lower.h"

namespace sporeling {
namespace {

/// Only Concat, Probe and ForeignResult have more, and they are lowered otherwise.
constexpr size_t kMaxOperands = 8;

struct DenseValue {
  TensorType type;
  Address address;

  Tensor in(const Frame& frame) const { return Tensor::borrow(type, frame.bytes(address)); }
};

std::vector<Tensor> all_in(const Frame& frame, std::span<const DenseValue> values) {
  std::vector<Tensor> tensors;
  tensors.reserve(values.size());
  for (const DenseValue& each : values) tensors.push_back(each.in(frame));
  return tensors;
}

std::vector<DenseValue> read_operands(Lowering& lowering, ValueId value, StepNeeds& needs) {
  std::vector<DenseValue> operands;
  for (ValueId operand : lowering[value].operands) {
    const TensorType& type = lowering[operand].type;
    operands.push_back({type, lowering.read(operand, Layout::dense(type.shape.rank())).address});
    needs.touched.push_back(operands.back().address);
  }
  return operands;
}

/// Evaluated whole, it would allocate its taps and what lies between its passes.
void resize_in_passes(Lowering& lowering, ValueId value, const Resize& resize) {
  const Node& node = lowering[value];
  const int rank = node.type.shape.rank();
  View view = lowering.view(node.operands[0]);
  const std::vector<Tensor> targets = lowering.later_operands(node);
  for (const Resize::Pass& pass : resize.passes({view.dtype, view.shape}, node.type.shape, targets)) {
    const DenseValue x = {{view.dtype, view.shape}, lowering.read(view, Layout::dense(rank)).address};
    view = lowering.allocate(pass.type, Dims::iota(rank));
    const DenseValue result = {pass.type, view.address};
    lowering.emit({concat("reference Resize ", pass.type), {x.address, result.address}},
                  [=](const Frame& frame) { pass.evaluate(x.in(frame), result.in(frame)); });
  }
  lowering.define(value, view);
}

}  // namespace

void lower_to_reference(Lowering& lowering, ValueId value) {
  const Node& node = lowering[value];
  if (const auto* resize = node.op.as<Resize>()) return resize_in_passes(lowering, value, *resize);
  require_support(node.operands.size() <= kMaxOperands, node.op.name(), " has too many operands");
  StepNeeds needs = {.kernel = concat("reference ", node.op.name(), " ", node.type), .flops = lowering.flops(value)};
  const std::vector<DenseValue> operands = read_operands(lowering, value, needs);
  const DenseValue result = {node.type, lowering.write(value, Layout::dense(node.type.shape.rank())).address};
  needs.touched.push_back(result.address);
  lowering.emit(std::move(needs), [operands, result, op = node.op](const Frame& frame) {
    std::array<Tensor, kMaxOperands> tensors;
    for (size_t i = 0; i < operands.size(); ++i) tensors[i] = operands[i].in(frame);
    op.evaluate(std::span(tensors).first(operands.size()), result.in(frame));
  });
}

bool lower_foreign(Lowering& lowering, ValueId value) {
  const auto* call = lowering[value].op.as<ForeignResult>();
  if (call == nullptr) return false;
  StepNeeds needs = {.kernel = "custom"};
  std::vector<DenseValue> ports = read_operands(lowering, value, needs);
  const size_t inputs = ports.size();
  for (const TensorType& type : *call->types) {
    const auto* next = value < std::ssize(lowering.graph().nodes) ? lowering[value].op.as<ForeignResult>() : nullptr;
    const bool is_needed = next != nullptr && next->types == call->types && next->index == ports.size() - inputs;
    const int rank = type.shape.rank();
    const View view =
        is_needed ? lowering.write(value++, Layout::dense(rank)) : lowering.allocate(type, Dims::iota(rank));
    needs.touched.push_back(ports.emplace_back(DenseValue{type, view.address}).address);
  }
  lowering.emit(std::move(needs), [ports, inputs, foreign = call->foreign](const Frame& frame) {
    const std::vector<Tensor> tensors = all_in(frame, ports);
    foreign->run(std::span(tensors).first(inputs), std::span(tensors).subspan(inputs));
  });
  return true;
}

bool lower_probe(Lowering& lowering, ValueId value) {
  const auto* probe = lowering[value].op.as<Probe>();
  if (probe == nullptr) return false;
  StepNeeds needs = {.kernel = "probe", .calls_observer = true};
  std::vector<DenseValue> shown = read_operands(lowering, value, needs);
  if (!probe->has_run) {
    const auto& nodes = lowering.graph().nodes;
    const auto is_probe = [](const Node& node) { return node.op.as<Probe>() != nullptr; };
    const auto after = std::find_if(nodes.begin() + value + 1, nodes.end(), is_probe);
    const std::span<const ValueId> all = after != nodes.end() ? after->operands : std::span<const ValueId>();
    for (size_t i = shown.size(); i < all.size(); ++i) shown.push_back({lowering[all[i]].type, {}});
  }
  lowering.emit(std::move(needs), [shown, has_run = probe->has_run, origins = lowering.graph().origins,
                                   index = lowering[value].origin](const Frame& frame) {
    const std::vector<Tensor> tensors = all_in(frame, shown);
    const Origin& origin = (*origins)[index];
    const std::span<const Tensor> all = tensors;
    (*frame.observer)({origin, has_run, all.first(origin.inputs.size()), all.subspan(origin.inputs.size())});
  });
  return true;
}

}  // namespace sporeling
