/* The nodes of graphs. A graph may use the nodes of any graph that leads to it. */
#pragma once

#include "include/c_api/ms/context.h"
#include "include/c_api/ms/value.h"

#ifdef __cplusplus
extern "C" {
#endif

/** An operator that a shared library computes. Its output shapes and types are each either listed or computed by a
 * function. */
typedef struct CustomOpInfo {
  /** "path/to/library.so:Function", or ":Function" for a symbol that the process exports. The function returns 0 on
   * success, and is `int Function(int count, void** data, int* ranks, int64_t** shapes, const char** types, void*
   * stream, void* extra)`, where the inputs come before the outputs, types are spelt as "float32", and the last two are
   * null. */
  const char* func_name;
  const char* func_type; /**< "aot" */
  const char* target;    /**< "CPU" */
  const char** input_names;
  size_t input_num;
  const char** output_names;
  size_t output_num;
  const char** attr_names;
  ValueHandle* attr_values;
  size_t attr_num;
  DTypeFormat** dtype_formats;
  size_t dtype_formats_num;
  int64_t** output_shapes;
  size_t* output_dims;
  DataTypeC* output_dtypes;
  STATUS(*dtype_infer_func)
  (const DataTypeC* input_types, size_t input_num, DataTypeC* output_types, size_t output_num);
  /** Each of `output_shapes` has room for 12 extents. */
  STATUS(*shape_infer_func)
  (int64_t** input_shapes, const size_t* input_dims, size_t input_num, int64_t** output_shapes, size_t* output_dims,
   size_t output_num);
} CustomOpInfo;

/** Any of its arrays may be null. The outputs are converted to these types, and must have these shapes. */
typedef struct DynamicOpInfo {
  const char** attr_names;
  ValueHandle* attr_values;
  size_t attr_num;
  int64_t** output_shapes;
  size_t* output_dims;
  DataTypeC* output_dtypes;
} DynamicOpInfo;

/* Data */

/** The graph's next input. An extent of -1 takes any size. */
MIND_C_API NodeHandle MSNewPlaceholder(ResMgrHandle res_mgr, GraphHandle graph, DataTypeC type, const int64_t shape[],
                                       size_t shape_size);

/** A variable supplies its own data, and each run sees what they then are. Once their address has been asked for, they
 * can no longer be packed ahead, which makes runs slower. */
MIND_C_API NodeHandle MSNewVariableArray(ResMgrHandle res_mgr, GraphHandle graph, void* data, DataTypeC type,
                                         const int64_t shape[], size_t shape_size, size_t data_len);
/** It shares the tensor's data. */
MIND_C_API NodeHandle MSNewVariableFromTensor(ResMgrHandle res_mgr, GraphHandle graph, ConstTensorHandle tensor);
MIND_C_API NodeHandle MSNewVariableScalarFloat32(ResMgrHandle res_mgr, GraphHandle graph, float value);
MIND_C_API NodeHandle MSNewVariableScalarInt32(ResMgrHandle res_mgr, GraphHandle graph, int value);
MIND_C_API void* MSVariableArrayGetData(ResMgrHandle res_mgr, ConstNodeHandle node);
MIND_C_API size_t MSVariableArrayGetDataSize(ResMgrHandle res_mgr, ConstNodeHandle node, STATUS* error);

/** A constant is a copy of its arguments, is not to be written, and serves any graph. */
MIND_C_API NodeHandle MSNewConstantArray(ResMgrHandle res_mgr, void* data, DataTypeC type, const int64_t shape[],
                                         size_t shape_size, size_t data_len);
MIND_C_API NodeHandle MSNewConstantFromTensor(ResMgrHandle res_mgr, TensorHandle tensor);
MIND_C_API NodeHandle MSNewConstantScalarFloat32(ResMgrHandle res_mgr, float value);
MIND_C_API NodeHandle MSNewConstantScalarBool(ResMgrHandle res_mgr, bool value);
MIND_C_API NodeHandle MSNewConstantScalarInt32(ResMgrHandle res_mgr, int value);
MIND_C_API NodeHandle MSNewConstantScalarInt64(ResMgrHandle res_mgr, int64_t value);
MIND_C_API NodeHandle MSNewConstantTupleInt64(ResMgrHandle res_mgr, const int64_t vec[], size_t size);
MIND_C_API NodeHandle MSNewConstantString(ResMgrHandle res_mgr, const char* str);
MIND_C_API NodeHandle MSNewConstantType(ResMgrHandle res_mgr, DataTypeC type);

/** Each of these fails for a constant of another kind or type. An array must have room for all that there is. */
MIND_C_API void* MSConstantArrayGetData(ResMgrHandle res_mgr, ConstNodeHandle node);
MIND_C_API size_t MSConstantArrayGetDataSize(ResMgrHandle res_mgr, ConstNodeHandle node, STATUS* error);
MIND_C_API float MSConstantScalarGetValueFloat32(ResMgrHandle res_mgr, ConstNodeHandle node, STATUS* error);
MIND_C_API bool MSConstantScalarGetValueBool(ResMgrHandle res_mgr, ConstNodeHandle node, STATUS* error);
MIND_C_API int MSConstantScalarGetValueInt32(ResMgrHandle res_mgr, ConstNodeHandle node, STATUS* error);
MIND_C_API int64_t MSConstantScalarGetValueInt64(ResMgrHandle res_mgr, ConstNodeHandle node, STATUS* error);
MIND_C_API size_t MSConstantTupleGetSize(ResMgrHandle res_mgr, ConstNodeHandle node, STATUS* error);
MIND_C_API STATUS MSConstantTupleGetValueInt64(ResMgrHandle res_mgr, ConstNodeHandle node, int64_t vec[], size_t size);
MIND_C_API STATUS MSConstantStringGetValue(ResMgrHandle res_mgr, ConstNodeHandle node, char str_buf[], size_t str_len);
MIND_C_API DataTypeC MSConstantTypeGetValue(ResMgrHandle res_mgr, ConstNodeHandle node, STATUS* error);

/* Operators */

/** `op_type` is one of MindIR's, as docs/operators.md lists them. One with several results gives a tuple. */
MIND_C_API NodeHandle MSNewOp(ResMgrHandle res_mgr, GraphHandle graph, const char* op_type, Handle const inputs[],
                              size_t input_num, const char* const* attr_names, ValueHandle attrs[], size_t attr_num);
MIND_C_API NodeHandle MSNewCustomOp(ResMgrHandle res_mgr, GraphHandle graph, Handle const inputs[], size_t input_num,
                                    CustomOpInfo info);
MIND_C_API NodeHandle MSPackNodesTuple(ResMgrHandle res_mgr, GraphHandle graph, Handle const nodes[], size_t node_num);
/** An item of a tuple, or for 0 an operator that has one result. */
MIND_C_API NodeHandle MSOpGetSpecOutput(ResMgrHandle res_mgr, GraphHandle graph, ConstNodeHandle op, size_t i);

/** The output of `sub_graph`, whose placeholders stand for `inputs`. No graph may lead to itself. */
MIND_C_API NodeHandle MSNewFuncCallNode(ResMgrHandle res_mgr, GraphHandle graph, ConstGraphHandle sub_graph,
                                        Handle const inputs[], size_t input_num);
/** The output of one branch or the other. Here and below, `cond` is a node or a graph, and no graph has placeholders.
 */
MIND_C_API NodeHandle MSNewSwitch(ResMgrHandle res_mgr, GraphHandle graph, Handle cond, ConstGraphHandle true_br,
                                  ConstGraphHandle false_br);
/** Runs the body while `cond` holds, and gives the output of `after_graph`. The node also becomes the output of
 * `graph`.
 *
 * The loop's state is the nodes of other graphs that the body uses, but for constants, in the order in which its nodes
 * first use them. The body has an output for each, its next value. The condition and `after_graph` see the state's
 * present values. */
MIND_C_API NodeHandle MSNewWhile(ResMgrHandle res_mgr, GraphHandle graph, Handle cond, GraphHandle body_graph,
                                 GraphHandle after_graph);

/** An attribute may have any name, and may be set at any time. */
MIND_C_API STATUS MSOpSetAttrScalarFloat32(ResMgrHandle res_mgr, NodeHandle op, const char* attr_name, float value);
MIND_C_API STATUS MSOpSetAttrScalarBool(ResMgrHandle res_mgr, NodeHandle op, const char* attr_name, bool value);
MIND_C_API STATUS MSOpSetAttrScalarInt32(ResMgrHandle res_mgr, NodeHandle op, const char* attr_name, int32_t value);
MIND_C_API STATUS MSOpSetAttrScalarInt64(ResMgrHandle res_mgr, NodeHandle op, const char* attr_name, int64_t value);
MIND_C_API STATUS MSOpSetAttrArray(ResMgrHandle res_mgr, NodeHandle op, const char* attr_name, void* value,
                                   size_t vec_size, DataTypeC data_type);
MIND_C_API STATUS MSOpSetAttrType(ResMgrHandle res_mgr, NodeHandle op, const char* attr_name, DataTypeC value);
MIND_C_API STATUS MSOpSetAttrTypeArray(ResMgrHandle res_mgr, NodeHandle op, const char* attr_name, DataTypeC value[],
                                       size_t vec_size);
MIND_C_API STATUS MSOpSetAttrString(ResMgrHandle res_mgr, NodeHandle op, const char* attr_name, const char* value);
MIND_C_API STATUS MSOpSetAttrStringArray(ResMgrHandle res_mgr, NodeHandle op, const char* attr_name,
                                         const char* value[], size_t vec_size);
MIND_C_API int64_t MSOpGetAttrScalarInt64(ResMgrHandle res_mgr, ConstNodeHandle op, const char* attr_name,
                                          STATUS* error);
MIND_C_API STATUS MSOpGetAttrArrayInt64(ResMgrHandle res_mgr, ConstNodeHandle op, const char* attr_name,
                                        int64_t values[], size_t value_num);

MIND_C_API STATUS MSOpSetName(ResMgrHandle res_mgr, NodeHandle node, const char* name);
MIND_C_API STATUS MSNodeGetName(ResMgrHandle res_mgr, ConstNodeHandle node, char str_buf[], size_t str_len);

MIND_C_API size_t MSOpGetInputsNum(ResMgrHandle res_mgr, ConstNodeHandle op, STATUS* error);
MIND_C_API NodeHandle MSOpGetInput(ResMgrHandle res_mgr, ConstNodeHandle op, size_t i);
/** `input_num` must be their number. */
MIND_C_API STATUS MSOpGetInputs(ResMgrHandle res_mgr, ConstNodeHandle op, NodeHandle inputs[], size_t input_num);

/** As it was inferred when the node was made or last given an attribute. An extent that only a run can tell is -1. */
MIND_C_API STATUS MSOpGetOutputShape(ResMgrHandle res_mgr, ConstNodeHandle op, int64_t shape_ret[], size_t dim,
                                     size_t output_index);
MIND_C_API size_t MSOpGetOutputDimension(ResMgrHandle res_mgr, ConstNodeHandle op, size_t output_index, STATUS* ret);

/** Runs one operator at once, and gives its first `output_num` results as new tensors. */
MIND_C_API STATUS MSRunOp(ResMgrHandle res_mgr, const char* op_type, TensorHandle const inputs[], size_t input_num,
                          TensorHandle outputs[], size_t output_num);
MIND_C_API STATUS MSRunOpWithInfo(ResMgrHandle res_mgr, const char* op_type, TensorHandle const inputs[],
                                  size_t input_num, TensorHandle outputs[], size_t output_num,
                                  DynamicOpInfo extra_info);

#ifdef __cplusplus
}
#endif
