#include "formats/ms/evaluate.h"

#include <algorithm>
#include <utility>

#include "formats/ms/operator_table.h"
#include "ir/ops/movement.h"

namespace sporeling::ms {

ValueId as_value(Builder& builder, const Object& object) {
  using enum Object::Kind;
  require_support(object.kind != kUnavailable, "it reads an output that only training computes");
  require(object.kind == kValue || object.kind == kTuple, "it reads what is not a tensor");
  if (object.kind == kValue) return object.value;
  if (object.parts.empty()) return builder.integers({});
  std::vector<ValueId> parts;
  parts.reserve(object.parts.size());
  for (const Object& part : object.parts) parts.push_back(as_value(builder, part));
  return compose_or_defer(builder, parts, 1, [](Builder& later, std::span<const ValueId> operands) {
    const Composer c(later);
    std::vector<ValueId> alike(operands.begin(), operands.end());
    for (ValueId& each : alike) each = c.cast(each, is_integer(c.dtype(each)) ? DType::kI64 : c.dtype(each));
    return std::vector{c.stack(alike, 0)};
  })[0];
}

void evaluate(const Model& model, const FileNode& node, Frame& frame, Origin* shown) {
  Builder& builder = frame.builder();
  const Trait trait = node.recipe ? Trait::kNone : node.op->trait;
  const auto described = std::make_shared<DescribedNode>(DescribedNode{node.op, node.options, node.dialect});
  std::vector<Port> ports;
  std::vector<ValueId> inputs;
  const auto take = [&](const Object& object, TensorId tensor) {
    if (object.kind == Object::Kind::kNothing) return void(described->inputs.emplace_back());
    const TensorInfo info = tensor != kNoTensor ? model.tensors[tensor].info : TensorInfo();
    ports.push_back({info.name, inputs.emplace_back(as_value(builder, object))});
    described->inputs.emplace_back(info);
  };
  for (const TensorId tensor : node.inputs) {
    const Object object = frame.find(tensor);
    if (object.kind == Object::Kind::kTuple && trait == Trait::kJoins) {
      for (const Object& part : object.parts) take(part, part.tensor);
    } else {
      take(object, tensor);
    }
  }
  if (trait == Trait::kRandom) {
    described->inputs.emplace_back(TensorInfo());
    inputs.push_back(builder.add(Concat{}, {frame.nonce(), builder.integers(Dims{node.origin})}));
  }
  const size_t count =
      node.recipe ? node.outputs.size()
                  : std::min(node.outputs.size(),
                             std::max(node.op->outputs, node.dialect.is_for_training ? node.op->training_outputs : 0));
  for (size_t i = 0; i < count; ++i) described->outputs.push_back(model.tensors[node.outputs[i]].info);
  const std::vector<ValueId> values =
      node.recipe
          ? node.recipe(builder, inputs)
          : compose_or_defer(builder, inputs, count, [described](Builder& later, std::span<const ValueId> operands) {
              return Call::results_of(later, *described, operands);
            });
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    frame.define(node.outputs[i],
                 i < count ? Object::of(values[i], node.outputs[i]) : Object{Object::Kind::kUnavailable});
  }
  if (shown == nullptr) return;
  ports.resize(ports.size() - node.guides);
  shown->inputs = std::move(ports);
  for (size_t i = 0; i < count; ++i) shown->outputs.push_back({described->outputs[i].name, values[i]});
}

}  // namespace sporeling::ms
