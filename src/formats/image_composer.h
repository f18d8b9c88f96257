#pragma once

#include <span>
#include <vector>

#include "ir/composer.h"

namespace sporeling {

/// For the formats whose images have their channels last, where the primitives take them second. A reader transposes
/// round each spatial operator, and lets the operators between work in either order, so that the transposes cancel.
class ImageComposer : public Composer {
 public:
  using Composer::Composer;

  /// These change only the order of the axes, and undo each other.
  ValueId channels_first(ValueId x) const {
    return was_channels_first(x) ? builder()[x].operands[0] : move_axis(x, -1, 1);
  }
  ValueId channels_last(ValueId x) const { return move_axis(x, 1, -1); }
  bool was_channels_first(ValueId x) const;
  /// Where an axis of an image goes when its channels come first.
  static int axis_with_channels_first(int axis, int rank) { return axis == 0 ? 0 : axis == rank - 1 ? 1 : axis + 1; }

  /// Puts the operands of an elementwise function in that order, if one of them was computed so.
  bool put_channels_first(std::span<ValueId> operands) const;
  ValueId concatenate_images(std::vector<ValueId> parts, int axis) const;
  /// As `transpose`, but merged with one that gave x.
  ValueId reorder(ValueId x, const Dims& order) const;
};

}  // namespace sporeling
