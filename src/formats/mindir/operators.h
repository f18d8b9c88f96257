#pragma once

#include <span>
#include <string_view>

#include "formats/ms/operator_table.h"
#include "formats/ms/translation.h"

namespace sporeling::mindir {

/// Here a translation's layout has a word for each input: "-" for a tensor, or the option that it is. Later releases
/// pass as inputs what earlier ones kept in attributes of the same names.
std::span<const ms::Translation> translations();

/// The operators that the .ms schema has no equal of. Null for any other.
const ms::Operator* find_own_operator(std::string_view name);

}  // namespace sporeling::mindir
