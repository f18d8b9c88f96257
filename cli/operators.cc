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
      "refused by name. [formats.md](formats.md) has the limits, and the forms of these that are refused.\n"
      "\nOf the .ms schemas it lists all the operators. Those that are not marked as tested are refused. For MindIR it "
      "lists the\n"
      "inputs that must be constants.\n";
  std::string format;
  for (const SupportedOperator& entry : SupportedOperators()) {
    const bool has_status = entry.format.starts_with(".ms");
    if (entry.format != format) {
      page += text("\n## {}\n\n| Operator | Attributes |{}\n|---|---|{}\n", entry.format, has_status ? " Status |" : "",
                   has_status ? "---|" : "");
    }
    format = entry.format;
    page += text("| {} | {} |{}\n", entry.name, entry.attributes,
                 has_status ? text(" {} |", entry.remark.empty() ? "tested" : entry.remark) : "");
  }
  print(page);
}

}  // namespace sporeling::cli
