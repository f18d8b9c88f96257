#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sporeling::cli {

using Row = std::vector<std::string>;

/// Lines up the rows, each after `indent`, and makes every cell printable. `alignments` has a '<' or a '>' for each
/// column.
std::string table(std::vector<Row> rows, std::string_view alignments, std::string_view indent = "");

}  // namespace sporeling::cli
