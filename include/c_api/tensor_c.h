#pragma once

/* The C form of MSTensor in include/api/types.h. Given a null handle, setters do nothing and getters give 0 or null. */

#include <stddef.h>
#include <stdint.h>

#include "include/c_api/data_type_c.h"
#include "include/c_api/format_c.h"
#include "include/c_api/types_c.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef void* MSTensorHandle;

/** Borrows `data`, whose length must be the one that type and shape call for. With null and 0 the tensor has no data
 * yet. Returns null on failure. */
MS_API MSTensorHandle MSTensorCreate(const char* name, MSDataType type, const int64_t* shape, size_t shape_num,
                                     const void* data, size_t data_len);
/** A copy with data of its own, and "_duplicate" after its name. Null if there are no data to copy. */
MS_API MSTensorHandle MSTensorClone(MSTensorHandle tensor);
/** Destroys a tensor from either function above, and sets the handle to null. A model's own is left alone. */
MS_API void MSTensorDestroy(MSTensorHandle* tensor);

MS_API void MSTensorSetName(MSTensorHandle tensor, const char* name);
/** Valid until the name changes. */
MS_API const char* MSTensorGetName(MSTensorHandle tensor);
MS_API void MSTensorSetDataType(MSTensorHandle tensor, MSDataType type);
MS_API MSDataType MSTensorGetDataType(MSTensorHandle tensor);
MS_API void MSTensorSetShape(MSTensorHandle tensor, const int64_t* shape, size_t shape_num);
/** Valid until the shape changes. */
MS_API const int64_t* MSTensorGetShape(MSTensorHandle tensor, size_t* shape_num);
MS_API void MSTensorSetFormat(MSTensorHandle tensor, MSFormat format);
MS_API MSFormat MSTensorGetFormat(MSTensorHandle tensor);

/** The tensor takes `data`, which must come from `malloc`. Data from an earlier call become the caller's again. */
MS_API void MSTensorSetData(MSTensorHandle tensor, void* data);
/** Null while there are no data. */
MS_API const void* MSTensorGetData(MSTensorHandle tensor);
/** Allocates zeros if there are no data. */
MS_API void* MSTensorGetMutableData(MSTensorHandle tensor);
MS_API int64_t MSTensorGetElementNum(MSTensorHandle tensor);
/** In bytes. */
MS_API size_t MSTensorGetDataSize(MSTensorHandle tensor);

#ifdef __cplusplus
}
#endif
