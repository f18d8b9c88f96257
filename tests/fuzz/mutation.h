#pragma once

#include "fuzz/target.h"

// Changes that mostly keep a file's lengths and offsets right, so that it gets past the parser and reaches the
// operators.

namespace fuzz {

std::string mutated(std::string_view input, Structure structure, size_t room, Dice& dice);

/// `first`, with a part of `second` in it.
std::string crossed(std::string_view first, std::string_view second, Structure structure, Dice& dice);

}  // namespace fuzz
