#include "formats/ms/write/write_training.h"

#include "formats/ms/write/emitter.h"
#include "formats/ms/write/encode.h"
#include "formats/writing/prepare.h"

namespace sporeling::ms {

std::string write_training(Graph graph, std::span<const size_t> trained, const AdamSettings& adam) {
  // As inputs, the weights pass the writer with their names and their order of axes.
  const std::vector<Variable> variables = std::exchange(graph.variables, {});
  const size_t input_count = graph.inputs.size();
  for (const Variable& variable : variables) graph.inputs.push_back({variable.name, variable.present});
  std::vector<std::string> remarks;
  const Graph prepared = prepare_to_write(graph, {}, remarks);
  Sketch sketch{".ms"};
  MsEmitter(prepared, sketch).emit_model();

  using Id = Sketch::Id;
  Sketch::Body& body = sketch.bodies[0];
  const std::vector<Id> weights(body.inputs.begin() + static_cast<ptrdiff_t>(input_count), body.inputs.end());
  body.inputs.resize(input_count);
  for (size_t i = 0; i < weights.size(); ++i)
    sketch.values[weights[i]].constant = std::make_shared<Constant>(variables[i].initial);
  const auto named = [&](Id id, const std::string& name) {
    sketch.values[id].name = name;
    sketch.values[id].is_used = true;
    return id;
  };
  const auto number = [&](const std::string& name, float value) {
    return named(sketch.add_constant(Tensor::copy_of({DType::kF32, {1}}, &value)), name);
  };
  const auto emit = [&](std::string_view type, const std::string& name, const std::vector<Id>& inputs,
                        const Options& options = {}) {
    const Id output = named(sketch.add_value(TensorType(sketch.values[inputs[0]].type)), name);
    body.nodes.push_back({.type = type, .inputs = inputs, .outputs = {output}, .options = options, .name = name});
    return output;
  };
  const std::array betas = {number("beta1", adam.beta1), number("beta2", adam.beta2)};
  std::array powers = {number("beta1_power", 1), number("beta2_power", 1)};
  for (const int i : {0, 1}) {
    const Id next = emit("MulFusion", concat("optimizer/power", i), {powers[i], betas[i]});
    powers[i] = emit("Assign", concat("optimizer/assign", i), {powers[i], next});
  }
  const Id rate = number("learning_rate", adam.rate);
  const Id epsilon = number("eps", adam.epsilon);
  Options custom;
  custom.set_text("type", "Gradient");
  for (const size_t i : trained) {
    const auto moment = [&](const char* prefix) {
      return named(sketch.add_constant(Tensor::zeros(variables[i].initial.type())), prefix + variables[i].name);
    };
    const Id gradient = emit("Custom", "Gradients/" + variables[i].name, {weights[i], body.outputs[0]}, custom);
    emit("Adam", "optimizer/" + variables[i].name,
         {weights[i], moment("moment1."), moment("moment2."), powers[0], powers[1], rate, betas[0], betas[1], epsilon,
          gradient},
         {{"use_nesterov", {adam.is_nesterov ? 1.0 : 0}}});
  }
  return encode(sketch, false);
}

}  // namespace sporeling::ms
