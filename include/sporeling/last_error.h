#pragma once

#include "include/api/visible.h"

#ifdef __cplusplus
extern "C" {
#endif

/** The cause of this thread's latest failure in the C or C++ API, or "" if there has been none. The text is valid until
 * the thread's next failure; a success does not clear it. */
MS_API const char* SporelingLastError(void);

#ifdef __cplusplus
}
#endif
