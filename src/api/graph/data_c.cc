#include "api/graph/edge.h"
#include "api/graph/nodes.h"
#include "include/c_api/ms/node.h"
#include "ir/elements.h"

using namespace sporeling;
using namespace sporeling::api;
using namespace sporeling::api::graph;

namespace {

using Kind = NodeObject::Kind;

NodeObject& add_parameter(Manager& manager, GraphHandle graph, const TensorType& type,
                          const std::shared_ptr<Elements>& elements) {
  NodeObject node;
  node.kind = elements ? Kind::kVariable : Kind::kPlaceholder;
  node.type = elements ? "Variable" : "Placeholder";
  node.graph = &manager.get<GraphObject>(graph);
  node.abstract = {type};
  node.elements = elements;
  if (elements) elements->is_variable = true;
  ++manager.version;
  NodeObject& added = manager.add_node(std::move(node));
  return *added.graph->parameters.emplace_back(&added);
}

NodeHandle new_variable(ResMgrHandle res_mgr, GraphHandle graph, const std::function<Tensor()>& tensor) {
  return make(
      res_mgr, [&](Manager & manager) -> auto& {
        const auto elements = std::make_shared<Elements>(tensor());
        return add_parameter(manager, graph, elements->type, elements);
      });
}

Elements& variable_at(const Manager& manager, ConstNodeHandle handle) {
  const auto& node = manager.get<NodeObject>(handle);
  if (!node.elements) refuse(mindspore::kLiteParamInvalid, "node '", node.name, "' is not a variable");
  return *node.elements;
}

NodeHandle new_constant(ResMgrHandle res_mgr, const std::function<Literal()>& literal) {
  return make(
      res_mgr, [&](Manager & manager) -> auto& { return manager.add_node(constant_node(literal())); });
}

template <typename T>
NodeHandle new_scalar(ResMgrHandle res_mgr, DType dtype, T value) {
  return new_constant(res_mgr, [=] { return Literal{Literal::Kind::kNumber, scalar_of(dtype, value)}; });
}

const Literal& constant_at(const Manager& manager, ConstNodeHandle handle, Literal::Kind kind,
                           const char* description) {
  const auto& node = manager.get<NodeObject>(handle);
  if (node.kind != Kind::kConstant || node.literal.kind != kind)
    refuse(mindspore::kLiteParamInvalid, "node '", node.name, "' is not a constant ", description);
  return node.literal;
}

const Tensor& array_at(const Manager& manager, ConstNodeHandle handle) {
  return constant_at(manager, handle, Literal::Kind::kTensor, "array").numbers;
}
const Tensor& tuple_at(const Manager& manager, ConstNodeHandle handle) {
  return constant_at(manager, handle, Literal::Kind::kNumbers, "tuple").numbers;
}

template <typename T>
T scalar_at(ResMgrHandle res_mgr, ConstNodeHandle handle, DType dtype, STATUS* error) {
  return ask(res_mgr, error, [&](const Manager& manager) {
    const auto& node = manager.get<NodeObject>(handle);
    const bool is_number = node.literal.kind == Literal::Kind::kNumber || node.literal.kind == Literal::Kind::kTensor;
    if (node.kind != Kind::kConstant || !is_number || node.abstract.type != TensorType{dtype, {}})
      refuse(mindspore::kLiteParamInvalid, "node '", node.name, "' is not a constant ", dtype, " scalar");
    return node.literal.numbers.elements<T>()[0];
  });
}

}  // namespace

NodeHandle MSNewPlaceholder(ResMgrHandle res_mgr, GraphHandle graph, DataTypeC type, const int64_t shape[],
                            size_t shape_size) {
  return make(
      res_mgr, [&](Manager & manager) -> auto& {
        return add_parameter(manager, graph, type_of(type, shape, shape_size, true), nullptr);
      });
}

NodeHandle MSNewVariableArray(ResMgrHandle res_mgr, GraphHandle graph, void* data, DataTypeC type,
                              const int64_t shape[], size_t shape_size, size_t data_len) {
  return new_variable(res_mgr, graph, [&] { return tensor_of(type_of(type, shape, shape_size), data, data_len); });
}

NodeHandle MSNewVariableFromTensor(ResMgrHandle res_mgr, GraphHandle graph, ConstTensorHandle tensor) {
  return make(
      res_mgr, [&](Manager & manager) -> auto& {
        const std::shared_ptr<Elements>& elements = manager.get<TensorObject>(tensor).elements;
        return add_parameter(manager, graph, elements->type, elements);
      });
}

NodeHandle MSNewVariableScalarFloat32(ResMgrHandle res_mgr, GraphHandle graph, float value) {
  return new_variable(res_mgr, graph, [=] { return scalar_of(DType::kF32, value); });
}

NodeHandle MSNewVariableScalarInt32(ResMgrHandle res_mgr, GraphHandle graph, int value) {
  return new_variable(res_mgr, graph, [=] { return scalar_of(DType::kI32, value); });
}

void* MSVariableArrayGetData(ResMgrHandle res_mgr, ConstNodeHandle node) {
  return value_of([&] { return Manager::of(res_mgr).expose(variable_at(Manager::of(res_mgr), node)); });
}

size_t MSVariableArrayGetDataSize(ResMgrHandle res_mgr, ConstNodeHandle node, STATUS* error) {
  return ask(res_mgr, error, [&](const Manager& manager) { return byte_size(variable_at(manager, node).type); });
}

NodeHandle MSNewConstantArray(ResMgrHandle res_mgr, void* data, DataTypeC type, const int64_t shape[],
                              size_t shape_size, size_t data_len) {
  return new_constant(res_mgr,
                      [&] { return Literal{.numbers = tensor_of(type_of(type, shape, shape_size), data, data_len)}; });
}

NodeHandle MSNewConstantFromTensor(ResMgrHandle res_mgr, TensorHandle tensor) {
  return new_constant(res_mgr, [=] {
    return Literal{.numbers = Manager::of(res_mgr).get<TensorObject>(tensor).elements->view().clone()};
  });
}

NodeHandle MSNewConstantScalarFloat32(ResMgrHandle res_mgr, float value) {
  return new_scalar(res_mgr, DType::kF32, value);
}
NodeHandle MSNewConstantScalarBool(ResMgrHandle res_mgr, bool value) {
  return new_scalar(res_mgr, DType::kBool, value);
}
NodeHandle MSNewConstantScalarInt32(ResMgrHandle res_mgr, int value) { return new_scalar(res_mgr, DType::kI32, value); }
NodeHandle MSNewConstantScalarInt64(ResMgrHandle res_mgr, int64_t value) {
  return new_scalar(res_mgr, DType::kI64, value);
}

NodeHandle MSNewConstantTupleInt64(ResMgrHandle res_mgr, const int64_t vec[], size_t size) {
  return new_constant(res_mgr, [=] { return list_of(vec, size, MS_INT64); });
}

NodeHandle MSNewConstantString(ResMgrHandle res_mgr, const char* str) {
  return new_constant(res_mgr, [=] { return text_literal(str); });
}

NodeHandle MSNewConstantType(ResMgrHandle res_mgr, DataTypeC type) {
  return new_constant(res_mgr, [=] { return type_literal(type); });
}

void* MSConstantArrayGetData(ResMgrHandle res_mgr, ConstNodeHandle node) {
  return value_of([&] { return array_at(Manager::of(res_mgr), node).bytes(); });
}

size_t MSConstantArrayGetDataSize(ResMgrHandle res_mgr, ConstNodeHandle node, STATUS* error) {
  return ask(res_mgr, error, [&](const Manager& manager) { return byte_size(array_at(manager, node).type()); });
}

float MSConstantScalarGetValueFloat32(ResMgrHandle res_mgr, ConstNodeHandle node, STATUS* error) {
  return scalar_at<float>(res_mgr, node, DType::kF32, error);
}
bool MSConstantScalarGetValueBool(ResMgrHandle res_mgr, ConstNodeHandle node, STATUS* error) {
  return scalar_at<uint8_t>(res_mgr, node, DType::kBool, error) != 0;
}
int MSConstantScalarGetValueInt32(ResMgrHandle res_mgr, ConstNodeHandle node, STATUS* error) {
  return scalar_at<int32_t>(res_mgr, node, DType::kI32, error);
}
int64_t MSConstantScalarGetValueInt64(ResMgrHandle res_mgr, ConstNodeHandle node, STATUS* error) {
  return scalar_at<int64_t>(res_mgr, node, DType::kI64, error);
}

size_t MSConstantTupleGetSize(ResMgrHandle res_mgr, ConstNodeHandle node, STATUS* error) {
  return ask(res_mgr, error, [&](const Manager& manager) { return tuple_at(manager, node).count(); });
}

STATUS MSConstantTupleGetValueInt64(ResMgrHandle res_mgr, ConstNodeHandle node, int64_t vec[], size_t size) {
  return attempt(
      res_mgr, [&](const Manager& manager) { copy_integers(tuple_at(manager, node).elements<int64_t>(), vec, size); });
}

STATUS MSConstantStringGetValue(ResMgrHandle res_mgr, ConstNodeHandle node, char str_buf[], size_t str_len) {
  return attempt(res_mgr, [&](const Manager& manager) {
    copy_text(constant_at(manager, node, Literal::Kind::kText, "string").texts[0], str_buf, str_len);
  });
}

DataTypeC MSConstantTypeGetValue(ResMgrHandle res_mgr, ConstNodeHandle node, STATUS* error) {
  DataTypeC type = MS_INVALID_TYPE;
  ask(res_mgr, error, [&](const Manager& manager) {
    return type = static_cast<DataTypeC>(
               load<int64_t>(constant_at(manager, node, Literal::Kind::kType, "type").numbers, 0));
  });
  return type;
}
