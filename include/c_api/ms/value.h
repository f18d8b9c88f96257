/* The values of attributes. Each is a copy of its arguments. */
#pragma once

#include "include/c_api/ms/context.h"

#ifdef __cplusplus
extern "C" {
#endif

MIND_C_API ValueHandle MSNewValueInt64(ResMgrHandle res_mgr, int64_t v);
MIND_C_API ValueHandle MSNewValueFloat32(ResMgrHandle res_mgr, float v);
MIND_C_API ValueHandle MSNewValueBool(ResMgrHandle res_mgr, bool v);
MIND_C_API ValueHandle MSNewValueStrings(ResMgrHandle res_mgr, const char* strs[], size_t vec_len);
MIND_C_API ValueHandle MSNewValueArray(ResMgrHandle res_mgr, void* value, size_t vec_size, DataTypeC data_type);
MIND_C_API ValueHandle MSNewValueType(ResMgrHandle res_mgr, DataTypeC type);

#ifdef __cplusplus
}
#endif
