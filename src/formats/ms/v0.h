#pragma once

#include <span>
#include <string_view>

#include "formats/ms/translation.h"

// The schema of releases 1.0 and 1.1.

namespace sporeling::ms {

/// The members of its PrimitiveType that release 1.0 had, whose tags count from one.
std::span<const std::string_view> v0_names();
std::span<const Translation> v0_translations();

}  // namespace sporeling::ms
