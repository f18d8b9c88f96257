#include "operators.h"

#include <string>

#include "include/sporeling/inspect.h"
#include "text.h"

namespace sporeling::cli {

void print_operators() {
  std::string page =
      "# Operators\n\n"
      "`sporeling operators` prints this page from the readers' own tables. A node with any other operator or "
      "attribute is\n"
      "refused by name. [formats.md](formats.md) has the limits, and the forms of these that are refused.\n";
  std::string format;
  for (const SupportedOperator& entry : SupportedOperators()) {
    if (entry.format != format) page += text("\n## {}\n\n| Operator | Attributes |\n|---|---|\n", entry.format);
    format = entry.format;
    page += text("| {} | {} |\n", entry.name, entry.attributes);
  }
  print(page);
}

}  // namespace sporeling::cli
