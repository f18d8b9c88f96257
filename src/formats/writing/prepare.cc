#include "formats/writing/prepare.h"

#include <algorithm>
#include <utility>

#include "formats/image_composer.h"
#include "formats/layers.h"
#include "formats/recurrence.h"
#include "formats/writing/patterns.h"
#include "ir/ops/control.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/movement.h"
#include "ir/ops/quantization.h"
#include "ir/ops/recur.h"
#include "ir/quantized_constant.h"
#include "passes/pipeline.h"
#include "passes/rules.h"

namespace sporeling {
namespace {

ValueId value_named(const Graph& graph, const std::string& name) {
  for (const auto* ports : {&graph.outputs, &graph.inputs}) {
    if (const auto found = std::ranges::find(*ports, name, &Port::name); found != ports->end()) return found->value;
  }
  for (const Origin& origin : *graph.origins) {
    const auto found = std::ranges::find(origin.outputs, name, &Port::name);
    if (found != origin.outputs.end() && !graph[found->value].is_spent()) return found->value;
  }
  fail(Fault::kInvalidArgument, "the model computes no tensor named '", name, "'");
}

/// The state of a recurrent layer starts afresh in each run. No other variable can be written.
void freeze_variables(Graph& graph, std::vector<std::string>& remarks) {
  std::vector<bool> is_variable(graph.nodes.size());
  for (const Variable& variable : graph.variables) is_variable[variable.present] = true;
  for (const Node& node : graph.nodes) {
    if (std::ranges::none_of(node.operands, [&](ValueId each) { return is_variable[each]; })) continue;
    if (node.origin != kNoOrigin && (*graph.origins)[node.origin].type.find("LSTM") != std::string::npos) continue;
    fail_at(graph, node.origin,
            Error(Fault::kUnsupported, "it keeps a state from run to run, which cannot be written"));
  }
  if (!graph.variables.empty())
    remarks.emplace_back("the recurrent layers no longer keep their state from one run to the next");
  for (const Variable& variable : std::exchange(graph.variables, {})) {
    graph.nodes[variable.present].stage = Stage::kConstant;
    graph.nodes[variable.present].value = std::make_shared<Constant>(variable.initial);
  }
}

/// With a note for each port, and only the inputs that a cut leaves a use for.
Graph cut(const Graph& source, const WriteOptions& options, std::vector<std::string>& remarks) {
  Graph graph = source;
  graph.effects.clear();
  graph.notes.resize(graph.inputs.size() + graph.outputs.size());
  if (!options.outputs.empty()) {
    graph.outputs.clear();
    graph.notes.resize(graph.inputs.size());
    for (const std::string& name : options.outputs) {
      graph.outputs.push_back({name, value_named(source, name)});
      const size_t own =
          std::ranges::find(source.outputs, name, &Port::name) - source.outputs.begin() + source.inputs.size();
      graph.notes.push_back(own < source.notes.size() ? source.notes[own] : PortNote());
    }
  }
  freeze_variables(graph, remarks);
  graph = prune(std::move(graph));
  const std::vector<int> uses = count_uses(graph);
  for (size_t i = graph.inputs.size(); i-- > 0 && !options.outputs.empty();) {
    if (uses[graph.inputs[i].value] > 0) continue;
    graph.inputs.erase(graph.inputs.begin() + i);
    graph.notes.erase(graph.notes.begin() + i);
  }
  for (PortNote& note : graph.notes) note.has_channels_last = note.has_channels_last.value_or(source.has_channels_last);
  return graph;
}

TensorType fixed_type(const Port& input, TensorType type, const WriteOptions& options) {
  const auto given = options.shapes.find(input.name);
  if (given == options.shapes.end()) return type;
  if (type.form == Form::kTensor && given->second.rank() != type.shape.rank()) {
    fail(Fault::kInvalidArgument, "input '", input.name, "' is ", type, ", and cannot take the shape ", given->second);
  }
  return {type.dtype, given->second};
}

/// The order that gives a port the wanted layout, and none if it has it. Changes its note to match.
Dims reordering(const TensorType& type, PortNote& note, std::optional<bool> wants_last) {
  if (type.form != Form::kTensor || type.shape.rank() != 4 || !wants_last || note.has_channels_last == wants_last)
    return {};
  note.has_channels_last = wants_last;
  return *wants_last ? Dims{0, 2, 3, 1} : Dims{0, 3, 1, 2};
}

Graph with_new_ports(const Graph& graph, const WriteOptions& options, std::vector<PortNote>& notes) {
  Builder builder(Builder::Sizes::kDeclared, graph.origins);
  const ImageComposer c(builder);
  std::vector<ValueId> copies(graph.nodes.size(), kNoValue);
  auto note = notes.begin();
  for (const Port& input : graph.inputs) {
    TensorType type = fixed_type(input, graph[input.value].type, options);
    const Dims order = reordering(type, *note++, options.inputs_have_channels_last);
    if (!order.empty()) type.shape = type.shape.permuted(order);
    if (options.narrows_inputs && type.dtype == DType::kI64) type.dtype = DType::kI32;
    const auto renamed = options.input_names.find(input.name);
    const std::string& name = renamed != options.input_names.end() ? renamed->second : input.name;
    const ValueId value = c.cast(builder.input(name, type), graph[input.value].type.dtype);
    copies[input.value] = order.empty() ? value : c.transpose(value, inverse_of(order));
  }
  for (size_t value = 0; value < copies.size(); ++value) {
    const Node& node = graph.nodes[value];
    if (!node.op && !node.is_constant()) continue;
    std::vector<ValueId> operands = node.operands;
    for (ValueId& operand : operands) operand = copies[operand];
    builder.set_origin(node.origin);
    try {
      copies[value] = node.is_constant() ? builder.constant(node.value) : builder.add(node.op, std::move(operands));
    } catch (const Error& error) {
      fail_at(graph, node.origin, error);
    }
  }
  builder.set_origin(kNoOrigin);
  for (const Port& output : graph.outputs) {
    ValueId value = copies[output.value];
    const Dims order = reordering(builder.type(value), *note++, options.outputs_have_channels_last);
    if (!order.empty()) value = c.reorder(value, order);
    builder.output(output.name,
                   options.narrows_outputs && c.dtype(value) == DType::kI64 ? c.cast(value, DType::kI32) : value);
  }
  return std::move(builder).finish();
}

/// Neither format bounds a cell's state, and the GRU of .ms resets before its product.
template <bool kHasGru>
ValueId spell_out_recurrence(Builder& builder, ValueId value) {
  const Node node = builder[value];
  const auto* recur = node.op.as<Recur>();
  if (recur == nullptr) return kNoValue;
  const bool is_lstm = recur->cell == Recur::Cell::kLstm;
  if (is_lstm ? recur->cell_limit <= 0 : kHasGru) return kNoValue;
  const Composer c(builder);
  const RecurrentLayer layer{is_lstm ? RecurrentLayer::Cell::kLstm : RecurrentLayer::Cell::kGru,
                             node.operands[0],
                             node.operands[1],
                             node.operands[2],
                             node.operands[3],
                             false,
                             recur->cell_limit};
  const RecurrentResults results = compose_recurrence_as_loop(c, layer);
  return c.concatenate({c.unsqueeze(layer.hidden, {0}), results.sequence, c.unsqueeze(results.cell, {0})}, 0);
}

/// .ms cannot pad with the edge, or round it.
ValueId spell_out_padding(Builder& builder, ValueId value) {
  const Node node = builder[value];
  const auto* pad = node.op.as<Pad>();
  if (pad == nullptr || (pad->mode != Pad::Mode::kEdge && pad->mode != Pad::Mode::kWrap)) return kNoValue;
  const Composer c(builder);
  ValueId x = node.operands[0];
  for (int axis = 0; axis < c.rank(x); ++axis) {
    const ValueId amounts = c.pick(node.operands[1], Dims{axis, c.rank(x) + axis});
    if (c.is_constant(amounts) && c.known(amounts) == std::vector<int64_t>{0, 0}) continue;
    const ValueId before = c.at(amounts, 0, 0);
    const ValueId extent = c.extent(x, axis);
    const ValueId places = c.sub(c.iota(c.add(c.add(extent, before), c.at(amounts, 0, 1))), before);
    x = c.gather(x,
                 pad->mode == Pad::Mode::kWrap ? c.binary(BinaryKind::kMod, places, extent)
                                               : c.min(c.max(places, c.integer(0)), c.shifted(extent, -1)),
                 axis);
  }
  return x;
}

/// .ms rounds halves away from zero, and ONNX to even.
template <bool kRoundsAway>
ValueId spell_out_quantize(Builder& builder, ValueId value) {
  const Node node = builder[value];
  const auto* quantize = node.op.as<Quantize>();
  if (quantize == nullptr || (quantize->rounds_away == kRoundsAway && Patterns::plain_scale(builder.graph(), node)))
    return kNoValue;
  const Composer c(builder);
  const auto real = [&](int operand) { return c.cast(node.operands[operand], DType::kF32); };
  const ValueId ratio = c.div(real(0), real(1));
  const ValueId steps = quantize->rounds_away ? round_half_away(c, ratio) : c.unary(UnaryKind::kRound, ratio);
  return c.cast(c.emit(Unary{range_of(node.type.dtype)}, {c.add(steps, real(2))}), node.type.dtype);
}

/// Other runtimes would widen a whole table in each run. ONNX cannot gather smaller elements than bytes.
ValueId gather_bytes_first(Builder& builder, ValueId value) {
  const std::vector<ValueId>& operands = builder[value].operands;
  const QuantizedForm* form =
      !operands.empty() && builder[operands[0]].value ? builder[operands[0]].value->quantized() : nullptr;
  const bool suits = form != nullptr && is_byte(form->elements->type().dtype) && !scaled_axes(*form).contains(1);
  return suits ? gather_quantized(builder, value) : kNoValue;
}

}  // namespace

Graph prepare_to_write(const Graph& source, const WriteOptions& options, std::vector<std::string>& remarks) {
  for (const auto& [name, shape] : options.shapes) {
    if (std::ranges::count(source.inputs, name, &Port::name) == 0)
      fail(Fault::kInvalidArgument, "the model has no input named '", name, "'");
  }
  Graph graph = cut(source, options, remarks);
  std::vector<PortNote> notes = std::move(graph.notes);
  graph = optimize(with_new_ports(graph, options, notes));

  // The arithmetic on shapes stays, so that the file can be resized as its source can, unless the sizes must be final.
  std::vector<Shape> shapes;
  for (const TensorType& type : types_of(graph, graph.inputs)) shapes.push_back(type.shape);
  const bool waits =
      std::ranges::any_of(graph.nodes, [](const Node& node) { return node.op.as<Deferred>() != nullptr; });
  if ((waits || !options.shapes.empty()) && std::ranges::all_of(shapes, is_static))
    graph = optimize(specialize(graph, shapes));

  const std::vector<Rule> rules = options.format == WriteOptions::Format::kMs
                                      ? std::vector<Rule>{spell_out_recurrence<false>, spell_out_padding}
                                      : std::vector<Rule>{spell_out_recurrence<true>};
  graph = Rewriter(graph, rules).finish();
  const std::vector<Rule> for_integers = options.format == WriteOptions::Format::kMs
                                             ? std::vector<Rule>{spell_out_quantize<true>}
                                             : std::vector<Rule>{spell_out_quantize<false>, gather_bytes_first};
  graph = Rewriter(graph, for_integers).for_any_type().finish();
  graph.effects.clear();
  graph = prune(std::move(graph));
  graph.notes = std::move(notes);
  return graph;
}

}  // namespace sporeling
