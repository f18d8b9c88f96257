#pragma once

#include "include/api/visible.h"

#define MIND_C_API MS_API
