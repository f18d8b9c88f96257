/* Tensors for graphs. A shape may be null if it has no axes. */
#pragma once

#include "include/c_api/ms/context.h"

#ifdef __cplusplus
extern "C" {
#endif

/** Copies `data`, whose length in bytes must be the tensor's. */
MIND_C_API TensorHandle MSNewTensor(ResMgrHandle res_mgr, void* data, DataTypeC type, const int64_t shape[],
                                    size_t shape_size, size_t data_len);
/** Converts `data` from `src_type`. */
MIND_C_API TensorHandle MSNewTensorWithSrcType(ResMgrHandle res_mgr, void* data, const int64_t shape[],
                                               size_t shape_size, DataTypeC tensor_type, DataTypeC src_type);
/** Reads exactly the tensor's elements, as decimal numbers with spaces, tabs or line ends between them. The text is
 * UTF-8, or UTF-16 with its mark, and a line that starts with # is passed over. A number that the type cannot hold is
 * an error. */
MIND_C_API TensorHandle MSNewTensorFromFile(ResMgrHandle res_mgr, DataTypeC type, const int64_t shape[],
                                            size_t shape_size, const char* path);
MIND_C_API TensorHandle MSNewTensorScalarFloat32(ResMgrHandle res_mgr, float value);
MIND_C_API TensorHandle MSNewTensorScalarInt32(ResMgrHandle res_mgr, int value);

MIND_C_API size_t MSTensorGetDimension(ResMgrHandle res_mgr, ConstTensorHandle tensor, STATUS* error);

/* Programs call these seven by the names below. The library's own symbols of those names are tensor_c.h's. */
MIND_C_API void* SporelingGraphTensorGetData(ResMgrHandle res_mgr, ConstTensorHandle tensor);
MIND_C_API size_t SporelingGraphTensorGetDataSize(ResMgrHandle res_mgr, ConstTensorHandle tensor, STATUS* error);
MIND_C_API size_t SporelingGraphTensorGetElementNum(ResMgrHandle res_mgr, ConstTensorHandle tensor, STATUS* error);
MIND_C_API DataTypeC SporelingGraphTensorGetDataType(ResMgrHandle res_mgr, ConstTensorHandle tensor, STATUS* error);
MIND_C_API STATUS SporelingGraphTensorGetShape(ResMgrHandle res_mgr, ConstTensorHandle tensor, int64_t shape[],
                                               size_t dim);
MIND_C_API STATUS SporelingGraphTensorSetDataType(ResMgrHandle res_mgr, TensorHandle tensor, DataTypeC type);
MIND_C_API STATUS SporelingGraphTensorSetShape(ResMgrHandle res_mgr, TensorHandle tensor, const int64_t shape[],
                                               size_t dim);

#ifdef __cplusplus
}
#endif

/* In C++ they are overloads, so that one file may include both headers. */

/** The elements themselves, which may be written. */
static inline void* MSTensorGetData(ResMgrHandle res_mgr, ConstTensorHandle tensor) {
  return SporelingGraphTensorGetData(res_mgr, tensor);
}
static inline size_t MSTensorGetDataSize(ResMgrHandle res_mgr, ConstTensorHandle tensor, STATUS* error) {
  return SporelingGraphTensorGetDataSize(res_mgr, tensor, error);
}
static inline size_t MSTensorGetElementNum(ResMgrHandle res_mgr, ConstTensorHandle tensor, STATUS* error) {
  return SporelingGraphTensorGetElementNum(res_mgr, tensor, error);
}
static inline DataTypeC MSTensorGetDataType(ResMgrHandle res_mgr, ConstTensorHandle tensor, STATUS* error) {
  return SporelingGraphTensorGetDataType(res_mgr, tensor, error);
}
/** `dim` is the room in `shape`. */
static inline STATUS MSTensorGetShape(ResMgrHandle res_mgr, ConstTensorHandle tensor, int64_t shape[], size_t dim) {
  return SporelingGraphTensorGetShape(res_mgr, tensor, shape, dim);
}
/** These two convert nothing. If the tensor needs more bytes then, they are zeros and its data move. */
static inline STATUS MSTensorSetDataType(ResMgrHandle res_mgr, TensorHandle tensor, DataTypeC type) {
  return SporelingGraphTensorSetDataType(res_mgr, tensor, type);
}
static inline STATUS MSTensorSetShape(ResMgrHandle res_mgr, TensorHandle tensor, const int64_t shape[], size_t dim) {
  return SporelingGraphTensorSetShape(res_mgr, tensor, shape, dim);
}
