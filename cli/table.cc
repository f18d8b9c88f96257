#include "table.h"

#include <algorithm>

#include "text.h"

namespace sporeling::cli {
namespace {

/// A wider cell pushes its own row out, rather than every row.
constexpr size_t kMaxColumnWidth = 64;

/// In terminal columns, up to kMaxColumnWidth. fmt knows the width of text, but shows it only by how it pads.
size_t width_of(const std::string& cell) {
  return kMaxColumnWidth - (text("{:{}}", cell, kMaxColumnWidth).size() - cell.size());
}

}  // namespace

std::string table(std::vector<Row> rows, std::string_view alignments, std::string_view indent) {
  std::vector<size_t> widths(alignments.size());
  for (Row& row : rows) {
    for (size_t column = 0; column < row.size(); ++column) {
      row[column] = printable(row[column]);
      widths[column] = std::max(widths[column], width_of(row[column]));
    }
  }
  std::string result;
  for (Row& row : rows) {
    for (size_t column = 0; column < row.size(); ++column) {
      std::string& cell = row[column];
      cell.insert(alignments[column] == '>' ? 0 : cell.size(), widths[column] - width_of(cell), ' ');
    }
    const std::string line = join(row, "  ");
    result += text("{}{}\n", indent, line.substr(0, line.find_last_not_of(' ') + 1));
  }
  return result;
}

}  // namespace sporeling::cli
