#include <vector>

#include "ir/elements.h"
#include "ir/ops/movement.h"
#include "ir/ops/spatial.h"
#include "passes/rules.h"
#include "passes/term.h"

namespace sporeling {

ValueId fold_padding(Builder& builder, ValueId value) {
  const Term root(builder.graph(), value);
  if (root.as<Conv>() == nullptr || root.as<Conv>()->window.padding != Window::Padding::kExplicit) return kNoValue;
  if (root.as<Conv>()->window.round_up) return kNoValue;
  const Term padded = root.operand(0);
  if (padded.as<Pad>() == nullptr || padded.as<Pad>()->mode != Pad::Mode::kConstant) return kNoValue;
  if (!padded.operand(1).node().is_constant() || padded.operand(2).number() != 0) return kNoValue;
  const Term image = padded.operand(0);
  if (image.node().type.shape.contains(0)) return kNoValue;

  Conv conv = *root.as<Conv>();
  const std::vector<int64_t> amounts = load_all<int64_t>(padded.operand(1).node().value->tensor());
  for (int i = 0; i < std::ssize(amounts); ++i) {
    if (amounts[i] == 0) continue;
    const int axis = i % root.rank() - 2;
    if (axis < 0 || amounts[i] < 0) return kNoValue;
    WindowAxis& window = conv.window.axes[axis];
    int64_t& pad = i < root.rank() ? window.pad_begin : window.pad_end;
    if (amounts[i] > window.span() - pad) return kNoValue;  // Which keeps it within a window's limits.
    pad += amounts[i];
  }
  return builder.add(conv, {image.value(), root.operand(1).value()});
}

}  // namespace sporeling
