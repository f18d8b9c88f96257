#include "formats/ms/frame.h"

#include "ir/composer.h"

namespace sporeling::ms {

Frame::Frame(Frame& outer, Nest& nest, ValueId iteration)
    : model_(outer.model_),
      log_(outer.log_),
      builder_(nest.builder()),
      outer_(&outer),
      nest_(&nest),
      iteration_(iteration) {}

Object Frame::find(TensorId tensor) {
  if (tensor == kNoTensor) return {};
  const auto found = objects_.find(tensor);
  if (found == objects_.end())
    return outer_ != nullptr ? import(outer_->find(tensor)) : objects_[tensor] = load(tensor);
  // Tuples of tuples could double at each step.
  for (const Object& part : found->second.parts) part.walk([&](const Object&) { log_.count_node(); });
  return found->second;
}

Object Frame::load(TensorId tensor) {
  const FileTensor& described = model_.tensors[tensor];
  if (described.is_nothing) return {};
  if (described.function != kNoFunction) return Object::closure(described.function, {});
  require(described.load != nullptr, "no node, input or data gives the tensor '", described.info.name, "'");
  const std::shared_ptr<Constant> constant = described.load();
  constant->lineage().name = described.info.name;
  const TensorType& type = constant->type();
  const bool is_weight = is_float(type.dtype) && (model_.is_for_training || element_count(type.shape) > 1) &&
                         !described.is_literal && !described.info.name.empty();
  if (!builder_.keeps_weights() || !(is_weight || described.is_assigned))
    return Object::of(builder_.constant(constant), tensor);
  const ValueId value = builder_.weight(described.info.name, constant);
  if (!builder_[value].is_constant()) variables_[tensor] = builder_.graph().variables.back().present;
  return Object::of(value, tensor);
}

Object Frame::import(const Object& outer) {
  std::vector<ValueId> values = outer.values();
  for (ValueId& value : values) {
    const ValueId source = std::exchange(value, nest_->import(value));
    sources_[value] = source;
  }
  return outer.with_values(values);
}

ValueId Frame::source_of(ValueId value) const {
  const auto found = sources_.find(value);
  return found != sources_.end() ? found->second : kNoValue;
}

ValueId Frame::nonce() {
  const Composer c(builder_);
  if (outer_ != nullptr) {
    const ValueId outer = nest_->import(outer_->nonce());
    return iteration_ != kNoValue ? c.join({outer, c.flat(iteration_)}) : outer;
  }
  if (run_ == kNoValue) {
    run_ = builder_.variable(Tensor::zeros({DType::kI64, {1}}));
    builder_.assign(run_, c.shifted(run_, 1));
  }
  return run_;
}

}  // namespace sporeling::ms
