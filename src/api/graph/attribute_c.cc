#include "api/graph/edge.h"
#include "api/graph/infer.h"
#include "include/c_api/ms/abstract.h"
#include "include/c_api/ms/attribute.h"
#include "ir/elements.h"

using namespace sporeling;
using namespace sporeling::api;
using namespace sporeling::api::graph;

namespace {

using MakeLiteral = std::function<Literal()>;

template <typename T>
auto number(DType dtype, T value) {
  return [=] { return Literal{Literal::Kind::kNumber, scalar_of(dtype, value)}; };
}

ValueHandle new_value(ResMgrHandle res_mgr, const MakeLiteral& literal) {
  return make(
      res_mgr, [&](Manager & manager) -> auto& {
        ValueObject value;
        value.literal = literal();
        return manager.add(std::move(value));
      });
}

NodeObject& operator_at(const Manager& manager, ConstNodeHandle handle) {
  auto& node = manager.get<NodeObject>(handle);
  if (node.kind != NodeObject::Kind::kOperator)
    refuse(mindspore::kLiteParamInvalid, "node '", node.name, "' is not an operator");
  return node;
}

STATUS set_attribute(ResMgrHandle res_mgr, NodeHandle op, const char* name, const MakeLiteral& literal) {
  return attempt(res_mgr, [&](Manager& manager) {
    NodeObject& node = operator_at(manager, op);
    node.attributes.insert_or_assign(&non_null(name, "the attribute's name"), literal());
    ++manager.version;
    infer_quietly(node);
  });
}

std::vector<int64_t> integers(const Manager& manager, ConstNodeHandle op, const char* name, Literal::Kind kind) {
  const NodeObject& node = operator_at(manager, op);
  const auto found = node.attributes.find(&non_null(name, "the attribute's name"));
  if (found == node.attributes.end() || found->second.kind != kind || !is_integer(found->second.numbers.dtype())) {
    refuse(mindspore::kLiteParamInvalid, "node '", node.name, "' has no attribute '", name, "' that is ",
           kind == Literal::Kind::kNumber ? "an integer" : "an array of integers");
  }
  return load_all<int64_t>(found->second.numbers);
}

STATUS declare(ResMgrHandle res_mgr, NodeHandle handle, const std::function<Abstract(const Manager&)>& abstract) {
  return attempt(res_mgr, [&](Manager& manager) {
    auto& node = manager.get<NodeObject>(handle);
    Abstract declared = abstract(manager);
    declared.elements.reset();
    const bool has_data = node.kind == NodeObject::Kind::kConstant || node.kind == NodeObject::Kind::kVariable;
    if (has_data ? declared.type != node.abstract.type : !node.computes() && declared.items)
      refuse(mindspore::kLiteParamInvalid, "node '", node.name, "' cannot have that type and shape");
    if (has_data) return;
    node.abstract = std::move(declared);
    node.is_declared = true;
    ++manager.version;
  });
}

}  // namespace

ValueHandle MSNewValueInt64(ResMgrHandle res_mgr, int64_t v) { return new_value(res_mgr, number(DType::kI64, v)); }
ValueHandle MSNewValueFloat32(ResMgrHandle res_mgr, float v) { return new_value(res_mgr, number(DType::kF32, v)); }
ValueHandle MSNewValueBool(ResMgrHandle res_mgr, bool v) { return new_value(res_mgr, number(DType::kBool, v)); }

ValueHandle MSNewValueType(ResMgrHandle res_mgr, DataTypeC type) {
  return new_value(res_mgr, [=] { return type_literal(type); });
}

ValueHandle MSNewValueStrings(ResMgrHandle res_mgr, const char* strs[], size_t vec_len) {
  return new_value(res_mgr, [=] { return texts_of(strs, vec_len); });
}

ValueHandle MSNewValueArray(ResMgrHandle res_mgr, void* value, size_t vec_size, DataTypeC data_type) {
  return new_value(res_mgr, [&] { return list_of(value, vec_size, data_type); });
}

STATUS MSOpSetAttrScalarFloat32(ResMgrHandle res_mgr, NodeHandle op, const char* attr_name, float value) {
  return set_attribute(res_mgr, op, attr_name, number(DType::kF32, value));
}

STATUS MSOpSetAttrScalarBool(ResMgrHandle res_mgr, NodeHandle op, const char* attr_name, bool value) {
  return set_attribute(res_mgr, op, attr_name, number(DType::kBool, value));
}

STATUS MSOpSetAttrScalarInt32(ResMgrHandle res_mgr, NodeHandle op, const char* attr_name, int32_t value) {
  return set_attribute(res_mgr, op, attr_name, number(DType::kI32, value));
}

STATUS MSOpSetAttrScalarInt64(ResMgrHandle res_mgr, NodeHandle op, const char* attr_name, int64_t value) {
  return set_attribute(res_mgr, op, attr_name, number(DType::kI64, value));
}

STATUS MSOpSetAttrArray(ResMgrHandle res_mgr, NodeHandle op, const char* attr_name, void* value, size_t vec_size,
                        DataTypeC data_type) {
  return set_attribute(res_mgr, op, attr_name, [&] { return list_of(value, vec_size, data_type); });
}

STATUS MSOpSetAttrType(ResMgrHandle res_mgr, NodeHandle op, const char* attr_name, DataTypeC value) {
  return set_attribute(res_mgr, op, attr_name, [=] { return type_literal(value); });
}

STATUS MSOpSetAttrTypeArray(ResMgrHandle res_mgr, NodeHandle op, const char* attr_name, DataTypeC value[],
                            size_t vec_size) {
  static_assert(sizeof(DataTypeC) == sizeof(int32_t));
  return MSOpSetAttrArray(res_mgr, op, attr_name, value, vec_size, MS_INT32);
}

STATUS MSOpSetAttrString(ResMgrHandle res_mgr, NodeHandle op, const char* attr_name, const char* value) {
  return set_attribute(res_mgr, op, attr_name, [=] { return text_literal(value); });
}

STATUS MSOpSetAttrStringArray(ResMgrHandle res_mgr, NodeHandle op, const char* attr_name, const char* value[],
                              size_t vec_size) {
  return set_attribute(res_mgr, op, attr_name, [=] { return texts_of(value, vec_size); });
}

int64_t MSOpGetAttrScalarInt64(ResMgrHandle res_mgr, ConstNodeHandle op, const char* attr_name, STATUS* error) {
  return ask(res_mgr, error,
             [&](const Manager& manager) { return integers(manager, op, attr_name, Literal::Kind::kNumber)[0]; });
}

STATUS MSOpGetAttrArrayInt64(ResMgrHandle res_mgr, ConstNodeHandle op, const char* attr_name, int64_t values[],
                             size_t value_num) {
  return attempt(res_mgr, [&](const Manager& manager) {
    copy_integers(integers(manager, op, attr_name, Literal::Kind::kNumbers), values, value_num);
  });
}

STATUS MSSetAbstract(ResMgrHandle res_mgr, NodeHandle node, DataTypeC type, const int64_t shape[], size_t shape_size) {
  return declare(res_mgr, node, [&](const Manager&) { return Abstract{type_of(type, shape, shape_size, true)}; });
}

STATUS MSSetMultiAbstract(ResMgrHandle res_mgr, NodeHandle node, DataTypeC type, const int64_t** shapes,
                          const size_t shape_sizes[], size_t abs_num) {
  return declare(res_mgr, node, [&](const Manager&) {
    non_null(shapes, "the array of shapes");
    non_null(shape_sizes, "the array of ranks");
    if (abs_num == 0) refuse(mindspore::kLiteParamInvalid, "an operator cannot have no results");
    std::vector<Abstract> items(abs_num);
    for (size_t i = 0; i < abs_num; ++i) items[i].type = type_of(type, shapes[i], shape_sizes[i], true);
    return Abstract{.items = std::move(items)};
  });
}

STATUS MSAssignAbstract(ResMgrHandle res_mgr, NodeHandle cur_node, ConstNodeHandle input_node) {
  return declare(res_mgr, cur_node,
                 [&](const Manager& manager) { return manager.get<NodeObject>(input_node).abstract; });
}

// The older names.

AttrHandle MSNewAttrInt64(ResMgrHandle res_mgr, int64_t v) { return MSNewValueInt64(res_mgr, v); }
AttrHandle MSNewAttrFloat32(ResMgrHandle res_mgr, float v) { return MSNewValueFloat32(res_mgr, v); }
AttrHandle MSNewAttrBool(ResMgrHandle res_mgr, bool v) { return MSNewValueBool(res_mgr, v); }
AttrHandle MSNewAttrStrings(ResMgrHandle res_mgr, const char* strs[], size_t vec_len) {
  return MSNewValueStrings(res_mgr, strs, vec_len);
}
AttrHandle MSNewAttrArray(ResMgrHandle res_mgr, void* value, size_t vec_size, DataTypeC data_type) {
  return MSNewValueArray(res_mgr, value, vec_size, data_type);
}
STATUS MSOpSetScalarAttrFloat32(ResMgrHandle res_mgr, NodeHandle op, const char* attr_name, float value) {
  return MSOpSetAttrScalarFloat32(res_mgr, op, attr_name, value);
}
STATUS MSOpSetScalarAttrBool(ResMgrHandle res_mgr, NodeHandle op, const char* attr_name, bool value) {
  return MSOpSetAttrScalarBool(res_mgr, op, attr_name, value);
}
STATUS MSOpSetScalarAttrInt32(ResMgrHandle res_mgr, NodeHandle op, const char* attr_name, int32_t value) {
  return MSOpSetAttrScalarInt32(res_mgr, op, attr_name, value);
}
STATUS MSOpSetScalarAttrInt64(ResMgrHandle res_mgr, NodeHandle op, const char* attr_name, int64_t value) {
  return MSOpSetAttrScalarInt64(res_mgr, op, attr_name, value);
}
int64_t MSOpGetScalarAttrInt64(ResMgrHandle res_mgr, ConstNodeHandle op, const char* attr_name, STATUS* error) {
  return MSOpGetAttrScalarInt64(res_mgr, op, attr_name, error);
}
