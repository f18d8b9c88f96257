// Nothing else may go in this file: the linker would then give the dataset library a ledger of its own.
#include "base/ledger.h"

namespace sporeling {

Ledger& process_ledger() {
  static constinit Ledger ledger{};
  return ledger;
}

}  // namespace sporeling
