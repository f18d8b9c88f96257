#pragma once

#include <string>

#include "include/api/types.h"

namespace mindspore::lite {

inline std::string Version() { return mindspore::Version(); }

}  // namespace mindspore::lite
