#pragma once

#include <string>
#include <vector>

namespace sporeling {

struct CatalogueEntry {
  std::string format;  ///< With its domain and versions.
  std::string name;
  std::string attributes;  ///< Separated by spaces.
  std::string remark;      ///< Why it is refused, if it is.
};

/// Every operator in the readers' tables, and the rest of the .ms schemas', by format and then by name.
std::vector<CatalogueEntry> catalogue();

}  // namespace sporeling
