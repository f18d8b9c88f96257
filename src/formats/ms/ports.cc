#include "formats/ms/ports.h"

#include "formats/ms/evaluate.h"
#include "ir/composer.h"

namespace sporeling::ms {

void Ports::add_note(const TensorInfo& info, const Shape& shape) {
  PortNote& note = notes_.emplace_back(PortNote{.usual_shape = shape});
  if (model_.has_channels_last) note.has_channels_last = info.has_channels_last;
  if (!info.is_quantized()) return;
  note.scales.assign(info.scales.begin(), info.scales.end());
  note.zero_points.assign(info.zero_points.begin(), info.zero_points.end());
}

std::vector<Object> Ports::add_inputs() {
  std::vector<Object> inputs;
  for (const TensorId tensor : model_.functions[0].inputs) {
    const TensorInfo& info = model_.tensors[tensor].info;
    const auto add = [&] {
      if (!info.dtype) fail(Fault::kUnsupported, "it is not a tensor of a supported type");
      const TensorType type =
          info.shape ? TensorType{*info.dtype, *info.shape} : TensorType::of(Form::kUnknown, *info.dtype);
      inputs.push_back(Object::of(builder_.input(info.name, type), tensor));
      add_note(info, type.shape);
    };
    if (!log_.attempt(add, "input '", info.name, "'")) inputs.push_back(Object::of(placeholder(builder_)));
  }
  return inputs;
}

void Ports::add_outputs(const Object& results) {
  std::vector<Object> leaves;
  results.walk([&](const Object& each) {
    require(each.kind != Object::Kind::kClosure && each.kind != Object::Kind::kChoice, "an output is a function");
    if (each.kind == Object::Kind::kValue || each.kind == Object::Kind::kUnavailable) leaves.push_back(each);
  });
  const bool is_tuple = model_.outputs.size() == 1 && results.kind == Object::Kind::kTuple;
  require(!leaves.empty(), "the model has no outputs");
  require(is_tuple || leaves.size() == model_.outputs.size(), "the model gives ", leaves.size(), " outputs, not ",
          model_.outputs.size());
  for (size_t i = 0; i < leaves.size(); ++i) {
    TensorInfo info = model_.tensors[model_.outputs[is_tuple ? 0 : i]].info;
    if (is_tuple) {
      info.name += concat("/output-", i);
      if (leaves[i].tensor != kNoTensor) info.dtype = model_.tensors[leaves[i].tensor].info.dtype;
    }
    const auto add = [&] {
      const auto as_declared = [declared = info.dtype](Builder& builder, std::span<const ValueId> given) {
        const Composer c(builder);
        const DType own = c.dtype(given[0]);
        const bool is_alike =
            declared && ((is_float(own) && is_float(*declared)) || (is_integer(own) && is_integer(*declared)));
        return std::vector{is_alike ? c.narrowed(given[0], *declared) : given[0]};
      };
      const ValueId value = compose_or_defer(builder_, {as_value(builder_, leaves[i])}, 1, as_declared)[0];
      require_support(builder_.type(value).form != Form::kList, "it is a list, and a model's outputs must be tensors");
      builder_.output(info.name, model_.declares_outputs
                                     ? expect_tensor(builder_, value, info.dtype.value_or(DType::kF32))
                                     : value);
      add_note(info, {});
    };
    log_.attempt(add, "output '", info.name, "'");
  }
}

}  // namespace sporeling::ms
