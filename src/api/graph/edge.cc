#include "api/graph/edge.h"

#include "api/data_types.h"

namespace sporeling::api::graph {

using mindspore::kLiteParamInvalid;

STATUS to_c(const mindspore::Status& status) {
  return status ? RET_OK : status == mindspore::kLiteNullptr ? RET_NULL_PTR : RET_ERROR;
}

void require_room(size_t given, size_t count, const char* what, bool may_be_larger) {
  if (may_be_larger ? given < count : given != count)
    refuse(kLiteParamInvalid, "there are ", count, " ", what, ", but the array has ", given);
}

void copy_text(const std::string& text, char* buffer, size_t room) {
  non_null(buffer, "the buffer");
  require_room(room, text.size() + 1, "bytes", true);
  std::copy_n(text.c_str(), text.size() + 1, buffer);
}

void copy_integers(std::span<const int64_t> values, int64_t* array, size_t room) {
  const std::span<int64_t> places = array_of(array, room, "the array");
  require_room(room, values.size(), "integers", true);
  std::ranges::copy(values, places.begin());
}

void copy_handles(std::span<NodeObject* const> nodes, NodeHandle* array, size_t count) {
  const std::span<NodeHandle> places = array_of(array, count, "the array");
  require_room(count, nodes.size(), "nodes");
  std::ranges::copy(nodes, places.begin());
}

NodeObject& node_at(std::span<NodeObject* const> nodes, size_t index) {
  if (index >= nodes.size()) refuse(kLiteParamInvalid, "the index is ", index, ", but there are only ", nodes.size());
  return *nodes[index];
}

std::vector<NodeObject*> nodes_of(const Manager& manager, const Handle* handles, size_t count) {
  std::vector<NodeObject*> nodes;
  for (const void* handle : array_of(handles, count, "the array of nodes"))
    nodes.push_back(&manager.get<NodeObject>(handle));
  return nodes;
}

DType dtype_of(DataTypeC type) {
  const std::optional<DType> dtype =
      type <= MS_FLOAT64 ? to_dtype(static_cast<mindspore::DataType>(type)) : std::nullopt;
  if (!dtype)
    refuse(kLiteParamInvalid, "the type number ", static_cast<int>(type),
           " is not that of a bool, an integer or a float");
  return *dtype;
}

DataTypeC to_c(DType dtype) { return static_cast<DataTypeC>(to_data_type(dtype)); }

TensorType type_of(DataTypeC type, const int64_t* shape, size_t rank, bool may_be_open) {
  if (rank > kMaxRank) refuse(kLiteParamInvalid, "a shape has ", rank, " axes, and the limit is ", kMaxRank);
  const Shape extents(array_of(shape, rank, "the shape"));
  for (const int64_t extent : extents) {
    if (extent < (may_be_open ? kDynamic : 0)) refuse(kLiteParamInvalid, "a shape has the extent ", extent);
  }
  return {dtype_of(type), extents};
}

Tensor tensor_of(const TensorType& type, const void* data, size_t length) {
  array_of(static_cast<const char*>(data), length, "the address of the data");
  if (length != byte_size(type))
    refuse(kLiteParamInvalid, "a ", type, " tensor takes ", byte_size(type), " bytes, but got ", length);
  return length > 0 ? Tensor::copy_of(type, data) : Tensor(type);
}

Literal list_of(const void* values, size_t count, DataTypeC type) {
  const auto extent = static_cast<int64_t>(count);
  const TensorType list = type_of(type, &extent, 1);
  return {Literal::Kind::kNumbers, tensor_of(list, values, byte_size(list))};
}

Literal type_literal(DataTypeC type) { return {Literal::Kind::kType, scalar_of<int64_t>(DType::kI64, type)}; }

Literal text_literal(const char* text) { return {Literal::Kind::kText, {}, {&non_null(text, "a string")}}; }

Literal texts_of(const char* const* texts, size_t count) {
  Literal literal{Literal::Kind::kTexts};
  for (const char* text : array_of(texts, count, "the array of strings"))
    literal.texts.emplace_back(&non_null(text, "a string"));
  return literal;
}

}  // namespace sporeling::api::graph
