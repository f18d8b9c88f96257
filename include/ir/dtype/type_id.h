#pragma once

// The older home of `TypeId`. The path is relative, since programs reach this file from either of two include paths.
#include "../../mindapi/base/type_id.h"
