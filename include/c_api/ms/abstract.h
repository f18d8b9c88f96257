/* Declares the types and shapes of a placeholder or of an operator's results, which are converted to those types. */
#pragma once

#include "include/c_api/ms/context.h"

#ifdef __cplusplus
extern "C" {
#endif

MIND_C_API STATUS MSSetAbstract(ResMgrHandle res_mgr, NodeHandle node, DataTypeC type, const int64_t shape[],
                                size_t shape_size);
/** For an operator with `abs_num` results. */
MIND_C_API STATUS MSSetMultiAbstract(ResMgrHandle res_mgr, NodeHandle node, DataTypeC type, const int64_t** shapes,
                                     const size_t shape_sizes[], size_t abs_num);
/** Those of another node. */
MIND_C_API STATUS MSAssignAbstract(ResMgrHandle res_mgr, NodeHandle cur_node, ConstNodeHandle input_node);

#ifdef __cplusplus
}
#endif
