#pragma once

namespace sporeling::cli {

/// Prints the page that is docs/operators.md.
void print_operators();

}  // namespace sporeling::cli
