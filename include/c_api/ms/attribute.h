/* The older names of functions in value.h and node.h. */
#pragma once

#include "include/c_api/ms/node.h"

#ifdef __cplusplus
extern "C" {
#endif

MIND_C_API AttrHandle MSNewAttrInt64(ResMgrHandle res_mgr, int64_t v);
MIND_C_API AttrHandle MSNewAttrFloat32(ResMgrHandle res_mgr, float v);
MIND_C_API AttrHandle MSNewAttrBool(ResMgrHandle res_mgr, bool v);
MIND_C_API AttrHandle MSNewAttrStrings(ResMgrHandle res_mgr, const char* strs[], size_t vec_len);
MIND_C_API AttrHandle MSNewAttrArray(ResMgrHandle res_mgr, void* value, size_t vec_size, DataTypeC data_type);

MIND_C_API STATUS MSOpSetScalarAttrFloat32(ResMgrHandle res_mgr, NodeHandle op, const char* attr_name, float value);
MIND_C_API STATUS MSOpSetScalarAttrBool(ResMgrHandle res_mgr, NodeHandle op, const char* attr_name, bool value);
MIND_C_API STATUS MSOpSetScalarAttrInt32(ResMgrHandle res_mgr, NodeHandle op, const char* attr_name, int32_t value);
MIND_C_API STATUS MSOpSetScalarAttrInt64(ResMgrHandle res_mgr, NodeHandle op, const char* attr_name, int64_t value);
MIND_C_API int64_t MSOpGetScalarAttrInt64(ResMgrHandle res_mgr, ConstNodeHandle op, const char* attr_name,
                                          STATUS* error);

#ifdef __cplusplus
}
#endif
