#include "formats/ms/write/restate.h"

#include <deque>

#include "formats/ms/interpreter.h"
#include "formats/ms/operator_table.h"
#include "formats/ms/write/emitter.h"
#include "formats/ms/write/encode.h"
#include "passes/pipeline.h"

namespace sporeling::ms {
namespace {

/// With no variables and no effects, which have become its last inputs and outputs.
Graph with_ports_only(const Graph& source) {
  Graph graph = expose_variables(source);
  for (const ValueId effect : std::exchange(graph.effects, {})) graph.outputs.push_back({"", effect});
  graph = optimize(graph);
  graph.notes.resize(graph.inputs.size() + graph.outputs.size());
  for (PortNote& note : graph.notes) note.has_channels_last = true;
  return graph;
}

/// Undoes that.
void restore(Graph& graph, const Graph& source) {
  const size_t inputs = source.inputs.size();
  const size_t outputs = source.outputs.size();
  for (size_t i = 0; i < source.variables.size(); ++i)
    graph.variables.push_back(
        {graph.inputs[inputs + i].value, graph.outputs[outputs + i].value, source.variables[i].initial});
  for (size_t i = outputs + source.variables.size(); i < graph.outputs.size(); ++i)
    graph.effects.push_back(graph.outputs[i].value);
  graph.inputs.resize(inputs);
  graph.outputs.resize(outputs);
  graph.notes = source.notes;
  graph.signatures = source.signatures;
  graph.has_channels_last = source.has_channels_last;
}

/// `primitives` holds the bytes that its nodes refer to.
Model model_of(const Sketch& sketch, NodeLog& log, std::deque<std::string>& primitives) {
  const Sketch::Body& body = sketch.bodies[0];
  Model model{.functions = {{body.inputs, body.outputs}}, .outputs = body.outputs};
  for (const Sketch::Value& value : sketch.values) {
    FileTensor tensor{{value.name, value.type.dtype}};
    if (value.type.form == Form::kTensor) tensor.info.shape = value.type.shape;
    tensor.info.scales.assign(value.note.scales.begin(), value.note.scales.end());
    tensor.info.zero_points.assign(value.note.zero_points.begin(), value.note.zero_points.end());
    if (value.constant)
      tensor.load = [constant = value.constant] { return std::make_shared<Constant>(constant->tensor()); };
    model.add(std::move(tensor));
  }
  for (const Sketch::Node& each : body.nodes) {
    FileNode node{.options = each.options,
                  .dialect = {kWrittenRelease},
                  .inputs = each.inputs,
                  .outputs = each.outputs,
                  .origin = log.add(each.name, std::string(each.foreign ? "Custom" : each.type)),
                  .recipe = each.recipe,
                  .foreign = each.foreign};
    if (!each.recipe) {
      node.op = find_operator(each.type);
      node.options.complete(node.op->layout);
      node.primitive = Table::root(primitives.emplace_back(encode_primitive(each)));
    }
    model.functions[0].nodes.push_back(std::move(node));
  }
  return model;
}

}  // namespace

Graph revise_as_written(Graph source, const Reviser& reviser) {
  Sketch sketch{.format = ".ms", .keeps_primitives = true};
  MsEmitter(with_ports_only(source), sketch).emit_model();
  NodeLog log(source);
  std::deque<std::string> primitives;
  const Model model = model_of(sketch, log, primitives);
  std::optional<Graph> revised = revise(model, interpret(model, log), reviser);
  if (!revised) return source;
  restore(*revised, source);
  return std::move(*revised);
}

}  // namespace sporeling::ms
