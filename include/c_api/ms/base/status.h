#pragma once

/** After a failure, SporelingLastError in include/sporeling/last_error.h names the cause. */
typedef int STATUS;
enum { RET_OK = 0, RET_ERROR = -1, RET_NULL_PTR = -2 };
