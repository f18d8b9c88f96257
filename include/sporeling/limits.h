#pragma once

#include <stdint.h>

#include "include/api/visible.h"
#include "include/c_api/status_c.h"

/* The process's bounds on what a file may ask for, for C and C++. SECURITY.md has what each counts, and its default:
 * file_bytes, unpacked_bytes, tensor_bytes, rank, nodes, expanded_nodes, nesting, loop_iterations, work, image_pixels
 * and memory_bytes. A variable of the environment such as SPORELING_LIMIT_MEMORY_BYTES=2G replaces a default. */

#ifdef __cplusplus
extern "C" {
#endif

/** Holds for every thread from now on, in the dataset library too. Nothing that is built already is taken back. */
MS_API MSStatus SporelingSetLimit(const char* name, int64_t value);

/** -1 on failure, with the cause in `SporelingLastError`. */
MS_API int64_t SporelingGetLimit(const char* name);

#ifdef __cplusplus
}
#endif
