#include "api/graph/edge.h"
#include "api/graph/number_text.h"
#include "include/c_api/ms/tensor.h"
#include "ir/ops/elementwise.h"

using namespace sporeling;
using namespace sporeling::api;
using namespace sporeling::api::graph;

namespace {

template <typename Make>
TensorHandle new_tensor(ResMgrHandle res_mgr, const Make& elements) {
  return make(
      res_mgr, [&](Manager & manager) -> auto& { return manager.add_tensor(elements()); });
}

template <typename Look>
auto ask_type(ResMgrHandle res_mgr, ConstTensorHandle tensor, STATUS* error, const Look& look) {
  return ask(res_mgr, error,
             [&](const Manager& manager) { return look(manager.get<TensorObject>(tensor).elements->type); });
}

/// A variable that shares its data keeps its own type.
void relabel(TensorObject& tensor, const TensorType& type) {
  const Elements& old = *tensor.elements;
  Elements changed = old;
  changed.type = type;
  if (byte_size(type) > byte_size(old.memory.type())) {
    changed = Elements(Tensor::zeros(type));
    std::copy_n(old.memory.bytes(), byte_size(old.memory.type()), changed.memory.bytes());
  } else if (old.is_variable) {
    changed = Elements(changed.view().clone());
  }
  tensor.elements = std::make_shared<Elements>(changed);
}

}  // namespace

TensorHandle MSNewTensor(ResMgrHandle res_mgr, void* data, DataTypeC type, const int64_t shape[], size_t shape_size,
                         size_t data_len) {
  return new_tensor(res_mgr, [&] { return tensor_of(type_of(type, shape, shape_size), data, data_len); });
}

TensorHandle MSNewTensorWithSrcType(ResMgrHandle res_mgr, void* data, const int64_t shape[], size_t shape_size,
                                    DataTypeC tensor_type, DataTypeC src_type) {
  return new_tensor(res_mgr, [&] {
    const TensorType source = type_of(src_type, shape, shape_size);
    return result_of(Cast{dtype_of(tensor_type)}, std::array{tensor_of(source, data, byte_size(source))});
  });
}

TensorHandle MSNewTensorFromFile(ResMgrHandle res_mgr, DataTypeC type, const int64_t shape[], size_t shape_size,
                                 const char* path) {
  return new_tensor(
      res_mgr, [&] { return read_numbers(FileBytes(&non_null(path, "the path")), type_of(type, shape, shape_size)); });
}

TensorHandle MSNewTensorScalarFloat32(ResMgrHandle res_mgr, float value) {
  return new_tensor(res_mgr, [&] { return scalar_of(DType::kF32, value); });
}

TensorHandle MSNewTensorScalarInt32(ResMgrHandle res_mgr, int value) {
  return new_tensor(res_mgr, [&] { return scalar_of(DType::kI32, value); });
}

size_t MSTensorGetDimension(ResMgrHandle res_mgr, ConstTensorHandle tensor, STATUS* error) {
  return ask_type(res_mgr, tensor, error, [](const TensorType& type) { return type.shape.rank(); });
}

void* SporelingGraphTensorGetData(ResMgrHandle res_mgr, ConstTensorHandle tensor) {
  return value_of([&] {
    Manager& manager = Manager::of(res_mgr);
    return manager.expose(*manager.get<TensorObject>(tensor).elements);
  });
}

size_t SporelingGraphTensorGetDataSize(ResMgrHandle res_mgr, ConstTensorHandle tensor, STATUS* error) {
  return ask_type(res_mgr, tensor, error, byte_size);
}

size_t SporelingGraphTensorGetElementNum(ResMgrHandle res_mgr, ConstTensorHandle tensor, STATUS* error) {
  return ask_type(res_mgr, tensor, error, [](const TensorType& type) { return element_count(type.shape); });
}

DataTypeC SporelingGraphTensorGetDataType(ResMgrHandle res_mgr, ConstTensorHandle tensor, STATUS* error) {
  const DataTypeC found = ask_type(res_mgr, tensor, error, [](const TensorType& type) { return to_c(type.dtype); });
  return found != MS_NONE ? found : MS_INVALID_TYPE;
}

STATUS SporelingGraphTensorGetShape(ResMgrHandle res_mgr, ConstTensorHandle tensor, int64_t shape[], size_t dim) {
  return attempt(res_mgr, [&](const Manager& manager) {
    copy_integers(manager.get<TensorObject>(tensor).elements->type.shape, shape, dim);
  });
}

STATUS SporelingGraphTensorSetDataType(ResMgrHandle res_mgr, TensorHandle tensor, DataTypeC type) {
  return attempt(res_mgr, [&](const Manager& manager) {
    auto& found = manager.get<TensorObject>(tensor);
    relabel(found, {dtype_of(type), found.elements->type.shape});
  });
}

STATUS SporelingGraphTensorSetShape(ResMgrHandle res_mgr, TensorHandle tensor, const int64_t shape[], size_t dim) {
  return attempt(res_mgr, [&](const Manager& manager) {
    auto& found = manager.get<TensorObject>(tensor);
    relabel(found, {found.elements->type.dtype, type_of(MS_FLOAT32, shape, dim).shape});
  });
}
