/* Graphs are built from C with these headers. A function that fails returns null, zero or an error. */
#pragma once

#include "include/c_api/ms/base/handle_types.h"
#include "include/c_api/ms/base/macros.h"
#include "include/c_api/ms/base/status.h"
#include "include/c_api/ms/base/types.h"

#ifdef __cplusplus
extern "C" {
#endif

/** A manager owns all that is made through it, until it is destroyed. It is for one thread at a time. */
MIND_C_API ResMgrHandle MSResourceManagerCreate(void);
MIND_C_API void MSResourceManagerDestroy(ResMgrHandle res_mgr);

/** With this on, as it is by default, an operator that does not suit its inputs is refused when it is made. Otherwise
 * that is left to compiling. */
MIND_C_API void MSSetInfer(ResMgrHandle res_mgr, bool infer);
MIND_C_API bool MSGetInfer(ResMgrHandle res_mgr);

/* The rest are settings of the process. A buffer must have room for its string and the zero after it. */

/** Graphs and single operators both work in either mode, and under any of "ms", "vm", "ge", "ge_only" and "vm_prior".
 */
MIND_C_API void MSSetEagerMode(bool eager_mode);
MIND_C_API STATUS MSSetBackendPolicy(const char* policy);
MIND_C_API STATUS MSGetBackendPolicy(char str_buf[], size_t str_len);

/** Compiling fails for any target but "CPU", the default. All of its devices are the same. */
MIND_C_API void MSSetDeviceTarget(const char* device);
MIND_C_API STATUS MSGetDeviceTarget(char str_buf[], size_t str_len);
MIND_C_API void MSSetDeviceId(uint32_t device_id);

/** With a mode above 0, compiling lists a graph's primitives in the text file graph_N.ir, in this folder or the current
 * one. */
MIND_C_API void MSSetIRGraphsSaveMode(int save_mode);
MIND_C_API void MSSetIRGraphsSavePath(const char* save_path);

#ifdef __cplusplus
}
#endif
