#include "formats/image_composer.h"

#include <algorithm>
#include <utility>

#include "ir/ops/movement.h"
#include "ir/ops/shapes.h"

namespace sporeling {

bool ImageComposer::was_channels_first(ValueId x) const {
  const auto* transpose = builder()[x].op.as<Transpose>();
  if (transpose == nullptr || rank(x) < 3) return false;
  Dims order = Dims::iota(rank(x));
  order.erase(1);
  order.push_back(1);
  return transpose->order == order;
}

bool ImageComposer::put_channels_first(std::span<ValueId> operands) const {
  const auto fits = [&](ValueId x) { return x != kNoValue && rank(x) <= 4; };
  // Attention's keys have the same order of axes, but are only regrouped.
  const auto gains = [&](ValueId x) {
    return rank(x) == 4 && was_channels_first(x) && !only_relabels(builder()[channels_first(x)].op);
  };
  if (!std::ranges::all_of(operands, fits) || std::ranges::none_of(operands, gains)) return false;
  for (ValueId& x : operands) {
    if (rank(x) > 0) x = channels_first(unsqueeze(x, Dims::iota(4 - rank(x))));
  }
  return true;
}

ValueId ImageComposer::concatenate_images(std::vector<ValueId> parts, int axis) const {
  if (std::ranges::none_of(parts, [&](ValueId part) { return was_channels_first(part); })) {
    return concatenate(std::move(parts), axis);
  }
  for (ValueId& part : parts) part = channels_first(part);
  return channels_last(concatenate(parts, axis_with_channels_first(axis, rank(parts[0]))));
}

ValueId ImageComposer::reorder(ValueId x, const Dims& order) const {
  const auto* earlier = builder()[x].op.as<Transpose>();
  if (earlier == nullptr || order.rank() != rank(x)) return transpose(x, order);
  return transpose(builder()[x].operands[0], earlier->order.permuted(order));
}

}  // namespace sporeling
