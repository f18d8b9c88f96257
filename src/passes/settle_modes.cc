#include "ir/composer.h"
#include "ir/ops/training.h"
#include "passes/rules.h"

namespace sporeling {

ValueId settle_modes(Builder& builder, ValueId value) {
  if (builder[value].op.as<Dropout>() != nullptr) return builder[value].operands[0];
  const auto* norm = builder[value].op.as<BatchNorm>();
  if (norm == nullptr || norm->is_of_batch) return kNoValue;
  const Composer c(builder);
  const std::vector<ValueId> in = builder[value].operands;
  const ValueId scale = c.div(in[1], c.unary(UnaryKind::kSqrt, c.shifted(in[4], norm->epsilon)));
  const ValueId shift = c.per_channel(c.sub(in[2], c.mul(in[3], scale)), in[0]);
  return c.add(c.mul(in[0], c.per_channel(scale, in[0])), shift);
}

}  // namespace sporeling
