#include "api/graph/edge.h"
#include "api/graph/infer.h"
#include "api/graph/library_operator.h"
#include "api/graph/nodes.h"
#include "api/graph/run.h"
#include "formats/custom.h"
#include "ir/ops/elementwise.h"

using namespace sporeling;
using namespace sporeling::api;
using namespace sporeling::api::graph;

namespace {

using Kind = NodeObject::Kind;
using mindspore::kLiteParamInvalid;

NodeObject operator_of(const Manager& manager, GraphHandle graph, const char* type, const Handle* inputs,
                       size_t count) {
  return operator_node(manager.get<GraphObject>(graph), &non_null(type, "the operator's type"),
                       nodes_of(manager, inputs, count));
}

void set_attributes(const Manager& manager, NodeObject& node, const char* const* names, const ValueHandle* values,
                    size_t count) {
  array_of(values, count, "the array of attributes");
  for (const char* name : array_of(names, count, "the array of the attributes' names"))
    node.attributes.insert_or_assign(&non_null(name, "an attribute's name"),
                                     manager.get<ValueObject>(*values++).literal);
}

NodeObject& add_choice(Manager& manager, Kind kind, GraphHandle graph, Handle condition, ConstGraphHandle first,
                       ConstGraphHandle second) {
  NodeObject node = operator_of(manager, graph, kind == Kind::kWhile ? "While" : "Switch", nullptr, 0);
  node.kind = kind;
  node.graphs = {&manager.get<GraphObject>(first), &manager.get<GraphObject>(second)};
  auto* const test = manager.find<GraphObject>(condition);
  test != nullptr ? node.graphs.push_back(test) : node.inputs.push_back(&manager.get<NodeObject>(condition));
  return add_inferred(manager, std::move(node));
}

const std::vector<NodeObject*>& inputs_of(const Manager& manager, ConstNodeHandle handle) {
  const auto& node = manager.get<NodeObject>(handle);
  if (!node.computes()) refuse(kLiteParamInvalid, "node '", node.name, "' is not an operator");
  return node.inputs;
}

const Abstract& result_at(const NodeObject& node, size_t index) {
  const std::optional<std::vector<Abstract>>& items = node.abstract.items;
  const size_t count = items ? items->size() : 1;
  if (index >= count)
    refuse(kLiteParamInvalid, "the index is ", index, ", but node '", node.name, "' has only ", count, " results");
  return items ? (*items)[index] : node.abstract;
}

const Shape& shape_at(const Manager& manager, ConstNodeHandle handle, size_t index) {
  const auto& node = manager.get<NodeObject>(handle);
  const TensorType& type = result_at(node, index).type;
  if (type.form != Form::kTensor)
    refuse(mindspore::kLiteInferInvalid, "the rank of that result of node '", node.name, "' is not known");
  return type.shape;
}

/// The first `count` results of one operator, in a graph of its own.
std::vector<Tensor> run_alone(const Manager& manager, const char* type, const std::vector<Tensor>& inputs, size_t count,
                              const DynamicOpInfo& info) {
  Manager own;
  GraphObject& graph = own.add(GraphObject());
  for (const Tensor& input : inputs) {
    NodeObject placeholder = operator_node(graph, "Input", {});
    placeholder.kind = Kind::kPlaceholder;
    placeholder.abstract = abstract_of(input);
    graph.parameters.push_back(&own.add_node(std::move(placeholder)));
  }
  NodeObject node = operator_node(graph, &non_null(type, "the operator's type"), graph.parameters);
  set_attributes(manager, node, info.attr_names, info.attr_values, info.attr_num);
  NodeObject& added = add_inferred(own, std::move(node));
  result_at(added, count - 1);
  std::vector<NodeObject*> results(count, &added);
  for (size_t i = 0; i < count && added.abstract.items; ++i) results[i] = &add_item(own, graph, added, i);
  graph.output = &add_inferred(own, operator_node(graph, "MakeTuple", results));
  return run(compile(graph, 0), inputs);
}

}  // namespace

NodeHandle MSNewOp(ResMgrHandle res_mgr, GraphHandle graph, const char* op_type, Handle const inputs[],
                   size_t input_num, const char* const* attr_names, ValueHandle attrs[], size_t attr_num) {
  return make(
      res_mgr, [&](Manager & manager) -> auto& {
        NodeObject node = operator_of(manager, graph, op_type, inputs, input_num);
        set_attributes(manager, node, attr_names, attrs, attr_num);
        return add_inferred(manager, std::move(node));
      });
}

NodeHandle MSNewCustomOp(ResMgrHandle res_mgr, GraphHandle graph, Handle const inputs[], size_t input_num,
                         CustomOpInfo info) {
  return make(
      res_mgr, [&](Manager & manager) -> auto& {
        NodeObject node = operator_of(manager, graph, "Custom", inputs, input_num);
        require_room(input_num, info.input_num, "inputs in the description");
        set_attributes(manager, node, info.attr_names, info.attr_values, info.attr_num);
        node.result_count = info.output_num;
        node.recipe = [foreign = load_operator(info), count = info.output_num](Builder& builder,
                                                                               std::span<const ValueId> operands) {
          return compose_foreign(builder, foreign, {operands.begin(), operands.end()}, count);
        };
        return add_inferred(manager, std::move(node));
      });
}

NodeHandle MSPackNodesTuple(ResMgrHandle res_mgr, GraphHandle graph, Handle const nodes[], size_t node_num) {
  return MSNewOp(res_mgr, graph, "MakeTuple", nodes, node_num, nullptr, nullptr, 0);
}

NodeHandle MSOpGetSpecOutput(ResMgrHandle res_mgr, GraphHandle graph, ConstNodeHandle op, size_t i) {
  return make(
      res_mgr, [&](Manager & manager) -> auto& {
        auto& owner = manager.get<GraphObject>(graph);
        auto& node = manager.get<NodeObject>(op);
        result_at(node, i);
        return node.abstract.items ? add_item(manager, owner, node, i) : node;
      });
}

NodeHandle MSNewFuncCallNode(ResMgrHandle res_mgr, GraphHandle graph, ConstGraphHandle sub_graph, Handle const inputs[],
                             size_t input_num) {
  return make(
      res_mgr, [&](Manager & manager) -> auto& {
        NodeObject node = operator_of(manager, graph, "Call", inputs, input_num);
        node.kind = Kind::kCall;
        node.graphs = {&manager.get<GraphObject>(sub_graph)};
        require_room(input_num, node.graphs[0]->placeholders().size(), "placeholders");
        return add_inferred(manager, std::move(node));
      });
}

NodeHandle MSNewSwitch(ResMgrHandle res_mgr, GraphHandle graph, Handle cond, ConstGraphHandle true_br,
                       ConstGraphHandle false_br) {
  return make(
      res_mgr, [&](Manager & manager) -> auto& {
        return add_choice(manager, Kind::kSwitch, graph, cond, true_br, false_br);
      });
}

NodeHandle MSNewWhile(ResMgrHandle res_mgr, GraphHandle graph, Handle cond, GraphHandle body_graph,
                      GraphHandle after_graph) {
  return make(
      res_mgr, [&](Manager & manager) -> auto& {
        NodeObject& node = add_choice(manager, Kind::kWhile, graph, cond, body_graph, after_graph);
        ++manager.version;
        return *(node.graph->output = &node);
      });
}

STATUS MSOpSetName(ResMgrHandle res_mgr, NodeHandle node, const char* name) {
  return attempt(res_mgr,
                 [&](const Manager& manager) { manager.get<NodeObject>(node).name = &non_null(name, "the name"); });
}

STATUS MSNodeGetName(ResMgrHandle res_mgr, ConstNodeHandle node, char str_buf[], size_t str_len) {
  return attempt(res_mgr,
                 [&](const Manager& manager) { copy_text(manager.get<NodeObject>(node).name, str_buf, str_len); });
}

size_t MSOpGetInputsNum(ResMgrHandle res_mgr, ConstNodeHandle op, STATUS* error) {
  return ask(res_mgr, error, [&](const Manager& manager) { return inputs_of(manager, op).size(); });
}

NodeHandle MSOpGetInput(ResMgrHandle res_mgr, ConstNodeHandle op, size_t i) {
  return make(
      res_mgr, [&](const Manager& manager) -> auto& { return node_at(inputs_of(manager, op), i); });
}

STATUS MSOpGetInputs(ResMgrHandle res_mgr, ConstNodeHandle op, NodeHandle inputs[], size_t input_num) {
  return attempt(res_mgr, [&](const Manager& manager) { copy_handles(inputs_of(manager, op), inputs, input_num); });
}

STATUS MSOpGetOutputShape(ResMgrHandle res_mgr, ConstNodeHandle op, int64_t shape_ret[], size_t dim,
                          size_t output_index) {
  return attempt(res_mgr,
                 [&](const Manager& manager) { copy_integers(shape_at(manager, op, output_index), shape_ret, dim); });
}

size_t MSOpGetOutputDimension(ResMgrHandle res_mgr, ConstNodeHandle op, size_t output_index, STATUS* ret) {
  return ask(res_mgr, ret, [&](const Manager& manager) { return shape_at(manager, op, output_index).rank(); });
}

STATUS MSRunOp(ResMgrHandle res_mgr, const char* op_type, TensorHandle const inputs[], size_t input_num,
               TensorHandle outputs[], size_t output_num) {
  return MSRunOpWithInfo(res_mgr, op_type, inputs, input_num, outputs, output_num, {});
}

STATUS MSRunOpWithInfo(ResMgrHandle res_mgr, const char* op_type, TensorHandle const inputs[], size_t input_num,
                       TensorHandle outputs[], size_t output_num, DynamicOpInfo extra_info) {
  return attempt(res_mgr, [&](Manager& manager) {
    non_null(outputs, "the array for the outputs");
    if (output_num == 0) refuse(kLiteParamInvalid, "the array for the outputs is empty");
    std::vector<Tensor> given;
    for (const void* input : array_of(inputs, input_num, "the array of inputs"))
      given.push_back(manager.get<TensorObject>(input).elements->view());
    std::vector<Tensor> results = run_alone(manager, op_type, given, output_num, extra_info);
    for (size_t i = 0; i < output_num; ++i) {
      if (extra_info.output_dtypes != nullptr && dtype_of(extra_info.output_dtypes[i]) != results[i].dtype())
        results[i] = result_of(Cast{dtype_of(extra_info.output_dtypes[i])}, {&results[i], 1});
      if (extra_info.output_shapes == nullptr) continue;
      const Shape stated =
          type_of(MS_FLOAT32, extra_info.output_shapes[i], (&non_null(extra_info.output_dims, "output_dims"))[i]).shape;
      if (stated != results[i].shape())
        refuse(kLiteParamInvalid, "output number ", i + 1, " has the shape ", results[i].shape(), ", not ", stated);
    }
    for (size_t i = 0; i < output_num; ++i) outputs[i] = &manager.add_tensor(results[i]);
  });
}
