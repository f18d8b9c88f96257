#pragma once

#include <array>

#include "formats/options.h"
#include "ir/composer.h"

// What follows a `Suppress`, whose result lists the chosen boxes and then -1.

namespace sporeling {

/// An int32 list of one.
ValueId count_kept(const Composer& c, ValueId chosen);
/// The rows of `table` that are chosen, and zeros for each -1.
ValueId rows_or_zeros(const Composer& c, ValueId table, ValueId chosen);

/// An SSD detector's post-processing, with TFLite's options. Gives the boxes, the classes, the scores and their count.
std::array<ValueId, 4> detect_objects(const Composer& c, const Options& options, ValueId encodings, ValueId all_scores,
                                      ValueId anchors);

}  // namespace sporeling
