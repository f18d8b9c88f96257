#pragma once

/* The C form of include/api/context.h, which explains the settings. Given a null handle, setters do nothing and
 * getters give 0, false, null, -1 or the invalid type. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "include/c_api/types_c.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef void* MSContextHandle;
typedef void* MSDeviceInfoHandle;

MS_API MSContextHandle MSContextCreate(void);
/** Sets the handle to null. A context that a model has taken lives on with that model. */
MS_API void MSContextDestroy(MSContextHandle* context);

MS_API void MSContextSetThreadNum(MSContextHandle context, int32_t thread_num);
MS_API int32_t MSContextGetThreadNum(MSContextHandle context);
MS_API void MSContextSetThreadAffinityMode(MSContextHandle context, int mode);
MS_API int MSContextGetThreadAffinityMode(MSContextHandle context);
MS_API void MSContextSetThreadAffinityCoreList(MSContextHandle context, const int32_t* core_list, size_t core_num);
/** A copy, for the caller to `free`. */
MS_API const int32_t* MSContextGetThreadAffinityCoreList(MSContextHandle context, size_t* core_num);
MS_API void MSContextSetEnableParallel(MSContextHandle context, bool is_parallel);
MS_API bool MSContextGetEnableParallel(MSContextHandle context);
/** Appends a device, in order of preference. The context takes the device info. */
MS_API void MSContextAddDeviceInfo(MSContextHandle context, MSDeviceInfoHandle device_info);

/** Null for an invalid type. */
MS_API MSDeviceInfoHandle MSDeviceInfoCreate(MSDeviceType device_type);
/** Sets the handle to null. A device info that a context has taken lives on with that context. */
MS_API void MSDeviceInfoDestroy(MSDeviceInfoHandle* device_info);

MS_API MSDeviceType MSDeviceInfoGetDeviceType(MSDeviceInfoHandle device_info);
MS_API void MSDeviceInfoSetProvider(MSDeviceInfoHandle device_info, const char* provider);
/** A copy, for the caller to `free`. */
MS_API const char* MSDeviceInfoGetProvider(MSDeviceInfoHandle device_info);
MS_API void MSDeviceInfoSetProviderDevice(MSDeviceInfoHandle device_info, const char* device);
/** A copy, for the caller to `free`. */
MS_API const char* MSDeviceInfoGetProviderDevice(MSDeviceInfoHandle device_info);
/** For a CPU or a GPU. A CPU with AVX512-BF16 may then round the operands of products to bfloat16. */
MS_API void MSDeviceInfoSetEnableFP16(MSDeviceInfoHandle device_info, bool is_fp16);
MS_API bool MSDeviceInfoGetEnableFP16(MSDeviceInfoHandle device_info);
/** For an NPU; other devices give -1. */
MS_API void MSDeviceInfoSetFrequency(MSDeviceInfoHandle device_info, int frequency);
MS_API int MSDeviceInfoGetFrequency(MSDeviceInfoHandle device_info);

#ifdef __cplusplus
}
#endif
