#pragma once

#include <string>
#include <vector>

namespace sporeling {

struct CatalogueEntry {
  std::string format;  ///< With its domain and versions.
  std::string name;
  std::string attributes;  ///< Separated by spaces.
};

/// Every operator in the readers' tables, by format and then by name.
std::vector<CatalogueEntry> catalogue();

}  // namespace sporeling
