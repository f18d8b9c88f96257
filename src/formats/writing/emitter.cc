#include "formats/writing/emitter.h"

#include <algorithm>

#include "formats/nesting.h"
#include "ir/elements.h"
#include "ir/ops/control.h"
#include "ir/ops/lists.h"
#include "ir/quantized_constant.h"

namespace sporeling {

Emitter::Emitter(const Graph& graph, Sketch& sketch)
    : graph_(graph),
      sketch_(sketch),
      body_(sketch.bodies.size()),
      patterns_(graph),
      ids_(graph.nodes.size(), Sketch::kNone),
      is_taken_(graph.nodes.size()) {
  sketch.bodies.emplace_back();
  for (const Node& each : graph.nodes) {
    const auto* item = each.op.as<Item>();
    if (item == nullptr) continue;
    std::vector<TensorType>& types = item_types_[each.operands[0]];
    types.resize(std::max(types.size(), item->index + 1), TensorType::of(Form::kUnknown));
    types[item->index] = item->type;
  }
}

void Emitter::emit_model() {
  Sketch::Body& body = sketch_.bodies[body_];
  auto note = graph_.notes.begin();
  const auto describe = [&](Id id, const Port& port, std::string_view role) {
    const TensorType& type = node(port.value).type;
    if (type.form != Form::kTensor)
      refuse(concat(role, " '", port.name, "'"), "its rank is only known in a run; fixed input shapes may settle it");
    PortNote own = *note++;
    // The node that rounds it may read its scale there.
    if (const PortNote& made = sketch_.values[id].note; !made.scales.empty())
      std::tie(own.scales, own.zero_points) = std::tie(made.scales, made.zero_points);
    sketch_.values[id] = {type, nullptr, port.name, own};
  };
  for (const Port& input : graph_.inputs) describe(body.inputs.emplace_back(sketch_.add_value({})), input, "input");
  const std::vector<Id> results = emit_graph(body.inputs);
  origin_ = kNoOrigin;
  for (size_t i = 0; i < results.size(); ++i) {
    const Sketch::Value& value = sketch_.values[results[i]];
    const bool is_free = !value.constant && (value.name.empty() || value.name == graph_.outputs[i].name);
    describe(body.outputs.emplace_back(is_free ? results[i] : copy(results[i])), graph_.outputs[i], "output");
  }
  sketch_.finish(*graph_.origins);
}

std::vector<Sketch::Id> Emitter::emit_graph(std::span<const Id> inputs) {
  for (size_t i = 0; i < inputs.size(); ++i) ids_[graph_.inputs[i].value] = inputs[i];
  for (ValueId value = 0; value < std::ssize(graph_.nodes); ++value) {
    const Node& each = node(value);
    if (!each.op || is_taken_[value]) continue;
    origin_ = each.origin;
    just_taken_.clear();
    try {
      if (const auto* item = each.op.as<Item>()) {
        const auto found = lists_.find(each.operands[0]);
        ids_[value] = found != lists_.end() ? found->second[item->index] : sketch_.add_value(each.type);
      } else if (sketch_.keeps_primitives && !each.op.is_planned()) {
        keep(value);
      } else {
        require_support(each.op.as<Deferred>() == nullptr,
                        "it depends on what only a run can tell; fixed input shapes may settle it");
        emit_node(value);
      }
    } catch (const Error& error) {
      if (error.fault() != Fault::kUnsupported) throw;
      if (sketch_.keeps_primitives) {
        keep(value);
        continue;
      }
      refuse(origin_ != kNoOrigin ? concat((*graph_.origins)[origin_]) : "the model", error.what());
      ids_[value] = sketch_.add_value(each.type);
    }
  }
  std::vector<Id> outputs;
  outputs.reserve(graph_.outputs.size());
  for (const Port& output : graph_.outputs) outputs.push_back(exact(output.value));
  return outputs;
}

void Emitter::keep(ValueId value) {
  for (const ValueId taken : just_taken_) is_taken_[taken] = false;
  const Node& kept = node(value);
  const bool has_items = item_types_.contains(value);
  const std::vector<TensorType> types = has_items ? item_types_[value] : std::vector{kept.type};
  Sketch::Node made{.type = kept.op.name(), .origin = kept.origin};
  for (const ValueId operand : kept.operands) made.inputs.push_back(exact(operand));
  for (const TensorType& type : types) made.outputs.push_back(sketch_.add_value(type));
  has_items ? void(lists_[value] = made.outputs) : void(ids_[value] = made.outputs[0]);

  made.recipe = [op = kept.op, has_items, types](Builder& builder, std::span<const ValueId> operands) {
    const ValueId result = builder.add(op, {operands.begin(), operands.end()});
    return has_items ? items_of(builder, result, types) : std::vector{result};
  };
  if (kept.op.is_planned()) {
    made.recipe = [add = made.recipe](Builder& builder, std::span<const ValueId> operands) {
      return compose_or_defer(builder, {operands.begin(), operands.end()}, 1, add);
    };
  }
  if (const auto* deferred = kept.op.as<Deferred>()) made.foreign = deferred->foreign;
  sketch_.bodies[body_].nodes.push_back(std::move(made));
}

Sketch::Id Emitter::emit(std::string_view type, std::vector<Id> inputs, Options options, std::optional<DType> dtype) {
  const DType result = dtype ? *dtype : dtype_of(inputs[0]);
  return emit_many(type, std::move(inputs), std::move(options), {&result, 1})[0];
}

std::vector<Sketch::Id> Emitter::emit_many(std::string_view type, std::vector<Id> inputs, Options options,
                                           std::span<const DType> dtypes) {
  while (!inputs.empty() && inputs.back() == Sketch::kNone) inputs.pop_back();
  Sketch::Node made{type, std::move(inputs), {}, std::move(options), origin_};
  for (const DType dtype : dtypes) made.outputs.push_back(sketch_.add_value(TensorType::of(Form::kUnknown, dtype)));
  return sketch_.bodies[body_].nodes.emplace_back(std::move(made)).outputs;
}

void Emitter::take_in(ValueId first, ValueId result) {
  while (first != result) is_taken_[just_taken_.emplace_back(first = patterns_.sole_user(first))] = true;
  origin_ = node(result).origin;
}

Sketch::Id Emitter::scalar(DType dtype, double value) {
  const Tensor tensor({dtype, {}});
  store(tensor, 0, value);
  return sketch_.add_constant(tensor);
}

Sketch::Id Emitter::list(DType dtype, std::span<const int64_t> values) {
  const Tensor tensor({dtype, {std::ssize(values)}});
  for (int64_t i = 0; i < std::ssize(values); ++i) {
    store(tensor, i, dtype == DType::kI32 ? std::clamp<int64_t>(values[i], INT32_MIN, INT32_MAX) : values[i]);
  }
  return sketch_.add_constant(tensor);
}

Sketch::Id Emitter::flat(const Constant* constant) {
  if (constant == nullptr) return Sketch::kNone;
  return sketch_.add_constant(reshaped(*constant, {element_count(constant->type().shape)}), constant);
}

std::vector<double> Emitter::listed(const Window& window, int64_t WindowAxis::*member) {
  std::vector<double> values;
  values.reserve(window.axes.size());
  for (const WindowAxis& axis : window.axes) values.push_back(static_cast<double>(axis.*member));
  return values;
}

std::vector<DType> Emitter::result_types(ValueId list) const {
  const auto* loop = node(list).op.as<Loop>();
  const auto* choice = node(list).op.as<If>();
  require_support(loop != nullptr || (choice->branches[0] && choice->branches[1]),
                  "one of its branches does not suit its inputs");
  const Graph& body = loop != nullptr ? *loop->body : *choice->branches[0];
  std::vector<DType> dtypes;
  for (size_t i = loop != nullptr ? 1 : 0; i < body.outputs.size(); ++i)
    dtypes.push_back(body[body.outputs[i].value].type.dtype);
  return dtypes;
}

}  // namespace sporeling
