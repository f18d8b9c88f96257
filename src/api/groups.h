#pragma once

#include "api/loading.h"

namespace sporeling::api {

/// Of the latest group that lists this path or buffer, or null.
std::shared_ptr<Commons> group_listing(const Source& source);

}  // namespace sporeling::api
