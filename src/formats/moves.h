#pragma once

#include <vector>

#include "formats/image_composer.h"
#include "formats/options.h"
#include "ir/ops/movement.h"

// TensorFlow's ways to cut, pad and regroup a tensor, which TFLite and MindSpore both have. Lists are int64.

namespace sporeling {

std::vector<ValueId> unstack(const Composer& c, ValueId x, int axis, size_t count);
/// A negative size is what the others leave.
std::vector<ValueId> split_into(const Composer& c, ValueId x, int axis, ValueId sizes, size_t count);
/// A negative size reaches to the end.
ValueId slice_by_sizes(const Composer& c, ValueId x, const Dims& axes, ValueId starts, ValueId sizes);
/// With the options "begin_mask", "end_mask", "ellipsis_mask", "new_axis_mask" and "shrink_axis_mask".
ValueId strided_slice(const Composer& c, ValueId x, ValueId starts, ValueId ends, ValueId steps, const Options& masks);

/// `rows` has the amounts before and after each axis.
ValueId pad_by_rows(const ImageComposer& c, ValueId x, ValueId rows, Pad::Mode mode, ValueId fill);
/// Mirrors the edge too.
ValueId pad_symmetrically(const Composer& c, ValueId x, ValueId rows);

/// The block and the rows of amounts are for the axes that follow the batch.
ValueId space_to_batch(const Composer& c, ValueId x, ValueId block, ValueId pads, ValueId fill);
ValueId batch_to_space(const Composer& c, ValueId x, ValueId block, ValueId crops);

}  // namespace sporeling
