#include "ir/ops/elementwise.h"
#include "passes/rules.h"
#include "passes/term.h"

namespace sporeling {

ValueId expand_powers(Builder& builder, ValueId value) {
  const Term root(builder.graph(), value);
  const double exponent = root.right(BinaryKind::kPow).number().value_or(0);
  if (exponent != 2 && exponent != 3) return kNoValue;
  const ValueId x = root.operand(0).value();
  const ValueId square = builder.add(Binary{BinaryKind::kMul}, {x, x});
  return exponent == 2 ? square : builder.add(Binary{BinaryKind::kMul}, {square, x});
}

}  // namespace sporeling
