#include <unordered_set>

#include "api/graph/edge.h"
#include "api/graph/loaded.h"
#include "api/graph/nodes.h"
#include "api/graph/reach.h"
#include "api/graph/run.h"
#include "include/c_api/ms/graph.h"

using namespace sporeling;
using namespace sporeling::api;
using namespace sporeling::api::graph;

namespace {

std::vector<NodeObject*> outputs_of(const Manager& manager, ConstGraphHandle graph) {
  NodeObject& output = manager.get<GraphObject>(graph).required_output();
  return output.packs() ? output.inputs : std::vector{&output};
}

Tensor input_at(const Manager& manager, Handle handle) {
  const auto* value = manager.find<ValueObject>(handle);
  return value != nullptr && !value->literal.is_text() ? value->literal.numbers
                                                       : manager.get<TensorObject>(handle).elements->view();
}

void replace(GraphObject& graph, const NodeObject& old, NodeObject& replacement) {
  // Whatever it needs stays, or there would be a cycle.
  const std::vector<NodeObject*> needed = all_behind(replacement);
  const std::unordered_set<const NodeObject*> staying(needed.begin(), needed.end());
  const std::vector<NodeObject*> nodes = all_behind(graph.required_output());
  if (std::ranges::count(nodes, &old) == 0)
    refuse(mindspore::kLiteParamInvalid, "the graph's output does not depend on node '", old.name, "'");
  const auto redirect = [&](NodeObject*& use) { use = use == &old ? &replacement : use; };
  for (NodeObject* node : nodes) {
    if (staying.contains(node)) continue;
    std::ranges::for_each(node->inputs, redirect);
    for (GraphObject* inner : node->graphs) redirect(inner->output);
  }
  redirect(graph.output);
}

}  // namespace

GraphHandle MSFuncGraphCreate(ResMgrHandle res_mgr) {
  return make(
      res_mgr, [](Manager & manager) -> auto& { return manager.add(GraphObject()); });
}

GraphHandle MSFuncGraphLoad(ResMgrHandle res_mgr, const char* file_path) {
  return make(
      res_mgr, [&](Manager & manager) -> auto& { return load_graph(manager, &non_null(file_path, "the path")); });
}

size_t MSFuncGraphGetInputNum(ResMgrHandle res_mgr, ConstGraphHandle graph, STATUS* error) {
  return ask(res_mgr, error, [&](const Manager& manager) { return manager.get<GraphObject>(graph).parameters.size(); });
}

NodeHandle MSFuncGraphGetInput(ResMgrHandle res_mgr, ConstGraphHandle graph, size_t i) {
  return make(
      res_mgr, [&](const Manager& manager) -> auto& { return node_at(manager.get<GraphObject>(graph).parameters, i); });
}

STATUS MSFuncGraphGetInputs(ResMgrHandle res_mgr, ConstGraphHandle graph, NodeHandle inputs[], size_t input_num) {
  return attempt(res_mgr, [&](const Manager& manager) {
    copy_handles(manager.get<GraphObject>(graph).parameters, inputs, input_num);
  });
}

STATUS MSFuncGraphSetOutput(ResMgrHandle res_mgr, GraphHandle graph, ConstNodeHandle op_node, bool /*force_new_ret*/) {
  return attempt(res_mgr, [&](Manager& manager) {
    manager.get<GraphObject>(graph).output = &manager.get<NodeObject>(op_node);
    ++manager.version;
  });
}

STATUS MSFuncGraphSetOutputs(ResMgrHandle res_mgr, GraphHandle graph, Handle const outputs[], size_t output_num,
                             bool /*force_new_ret*/) {
  return attempt(res_mgr, [&](Manager& manager) {
    auto& found = manager.get<GraphObject>(graph);
    found.output = &add_inferred(manager, operator_node(found, "MakeTuple", nodes_of(manager, outputs, output_num)));
    ++manager.version;
  });
}

size_t MSFuncGraphGetOutputNum(ResMgrHandle res_mgr, ConstGraphHandle graph, STATUS* error) {
  return ask(res_mgr, error, [&](const Manager& manager) { return outputs_of(manager, graph).size(); });
}

NodeHandle MSFuncGraphGetOutput(ResMgrHandle res_mgr, ConstGraphHandle graph, size_t i) {
  return make(
      res_mgr, [&](const Manager& manager) -> auto& { return node_at(outputs_of(manager, graph), i); });
}

STATUS MSFuncGraphGetOutputs(ResMgrHandle res_mgr, ConstGraphHandle graph, NodeHandle outputs[], size_t output_num) {
  return attempt(res_mgr,
                 [&](const Manager& manager) { copy_handles(outputs_of(manager, graph), outputs, output_num); });
}

STATUS MSFuncGraphReplace(ResMgrHandle res_mgr, GraphHandle graph, ConstNodeHandle old_node, ConstNodeHandle new_node) {
  return attempt(res_mgr, [&](Manager& manager) {
    replace(manager.get<GraphObject>(graph), manager.get<NodeObject>(old_node), manager.get<NodeObject>(new_node));
    ++manager.version;
  });
}

STATUS MSFuncGraphCompile(ResMgrHandle res_mgr, GraphHandle graph, OptPassID* opt_pass, size_t pass_num) {
  return attempt(res_mgr, [&](const Manager& manager) {
    array_of(opt_pass, pass_num, "the array of passes");
    compile(manager.get<GraphObject>(graph), manager.version);
  });
}

STATUS MSFuncGraphRun(ResMgrHandle res_mgr, GraphHandle graph, Handle const inputs[], size_t input_num,
                      TensorHandle outputs[], size_t outputs_num) {
  return attempt(res_mgr, [&](Manager& manager) {
    auto& found = manager.get<GraphObject>(graph);
    non_null(outputs, "the array for the outputs");
    std::vector<Tensor> given;
    for (Handle input : array_of(inputs, input_num, "the array of inputs")) given.push_back(input_at(manager, input));
    require_room(input_num, found.placeholders().size(), "placeholders");
    Compiled& compiled = compile(found, manager.version);
    require_room(outputs_num, compiled.session.output_types().size(), "outputs");
    for (const Tensor& result : run(compiled, std::move(given))) *outputs++ = &manager.add_tensor(result);
  });
}
