#include "formats/detection.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/error.h"
#include "formats/layers.h"
#include "ir/ops/gather.h"
#include "ir/ops/ordering.h"

namespace sporeling {
namespace {

ValueId is_kept(const Composer& c, ValueId chosen) { return c.at_most(c.integer(0), chosen); }

/// [n, 4], from offsets to anchors that are centres and sizes.
ValueId decode_boxes(const Composer& c, const Options& options, ValueId encodings, ValueId anchors) {
  const ValueId scales = c.list(DType::kF32, std::array{options.real("y_scale"), options.real("x_scale"),
                                                        options.real("h_scale"), options.real("w_scale")});
  const ValueId offsets = c.div(c.slice(c.squeeze(encodings, {0}), 1, 0, 4), scales);
  const ValueId sizes = c.slice(anchors, 1, 2, 4);
  const ValueId centres = c.add(c.mul(c.slice(offsets, 1, 0, 2), sizes), c.slice(anchors, 1, 0, 2));
  const ValueId halves = c.scaled(c.mul(c.unary(UnaryKind::kExp, c.slice(offsets, 1, 2, 4)), sizes), 0.5);
  return c.concatenate({c.sub(centres, halves), c.add(centres, halves)}, 1);
}

/// `scores` is [classes, n], and the result [classes, most].
ValueId suppress(const Composer& c, const Options& options, ValueId boxes, ValueId scores, int64_t most) {
  const auto real = [&](double value) { return c.builder().scalar(DType::kF64, value); };
  const auto least = static_cast<float>(options.real("nms_score_threshold"));
  const ValueId all = c.emit(Suppress{}, {c.unsqueeze(boxes, {0}), c.unsqueeze(scores, {0}), c.integer(most),
                                          real(static_cast<float>(options.real("nms_iou_threshold"))),
                                          real(std::nextafter(double{least}, -1.0))});
  return c.fitted(c.squeeze(all, {0}), 1, c.integers({most}), -1);
}

/// Lists with an entry for each detection. The box is -1 where there is none.
struct Detections {
  ValueId boxes;
  ValueId classes;
  ValueId count;
};

Detections suppress_each_class(const Composer& c, const Options& options, ValueId boxes, ValueId scores, int64_t most) {
  const int64_t each = options.integer("detections_per_class");
  const ValueId by_class = c.transpose(scores, {1, 0});
  const ValueId chosen = suppress(c, options, boxes, by_class, each);
  constexpr double kLowest = -std::numeric_limits<double>::infinity();
  const ValueId merits =
      c.emit(GatherElements{1}, {c.fitted(by_class, 1, c.shifted(c.extent(scores, 0), 1), kLowest), chosen});
  const ValueId room = c.shifted(c.size(chosen, 0, 2), static_cast<double>(most));
  const ValueId best =
      top_elements(c, c.fitted(c.flat(merits), 0, room, kLowest), 0, c.integers({most}), true).positions;
  const ValueId kept = c.gather(c.fitted(c.flat(chosen), 0, room, -1), best);
  return {kept, c.div(best, c.integer(each)), count_kept(c, kept)};
}

Detections suppress_by_best_class(const Composer& c, const Options& options, ValueId boxes, ValueId scores,
                                  int64_t most, int64_t per_box) {
  const ValueId chosen =
      c.flat(suppress(c, options, boxes, c.transpose(c.reduce(ReduceKind::kMax, scores, {1}), {1, 0}), most));
  const ValueId ranked = c.integers({std::min(per_box, options.integer("num_classes"))});
  const ValueId classes = top_elements(c, rows_or_zeros(c, scores, chosen), 1, ranked, true).positions;
  const ValueId repeated = c.broadcast(c.unsqueeze(chosen, {1}), c.shape_of(classes));
  const ValueId width = c.integers({per_box});
  return {c.flat(c.fitted(repeated, 1, width, -1)), c.flat(c.fitted(classes, 1, width)), count_kept(c, chosen)};
}

}  // namespace

ValueId count_kept(const Composer& c, ValueId chosen) {
  return c.reduce(ReduceKind::kSum, c.cast(is_kept(c, chosen), DType::kI32), {0});
}

ValueId rows_or_zeros(const Composer& c, ValueId table, ValueId chosen) {
  return c.gather(c.fitted(table, 0, c.shifted(c.extent(table, 0), 1)), chosen);
}

std::array<ValueId, 4> detect_objects(const Composer& c, const Options& options, ValueId encodings, ValueId all_scores,
                                      ValueId anchors) {
  const int64_t most = options.integer("max_detections");
  const int64_t per_box = options.integer("max_classes_per_detection");
  require(most > 0 && per_box > 0 && options.integer("num_classes") > 0,
          "its counts of detections and classes must be positive");
  const ValueId boxes = decode_boxes(c, options, encodings, anchors);
  const ValueId scores = c.slice(c.squeeze(all_scores, {0}), 1, -options.integer("num_classes"), INT64_MAX);
  const Detections found = options.flag("use_regular_nms")
                               ? suppress_each_class(c, options, boxes, scores, most)
                               : suppress_by_best_class(c, options, boxes, scores, most, per_box);
  const ValueId classes = c.select(is_kept(c, found.boxes), found.classes, c.integer(0));
  const ValueId merits = c.emit(GatherElements{1}, {rows_or_zeros(c, scores, found.boxes), c.unsqueeze(classes, {1})});
  const auto batch_of = [&](ValueId x) {
    return c.unsqueeze(c.fitted(c.cast(x, DType::kF32), 0, c.integers({most * per_box})), {0});
  };
  return {batch_of(rows_or_zeros(c, boxes, found.boxes)), batch_of(classes), batch_of(c.flat(merits)),
          c.cast(found.count, DType::kF32)};
}

}  // namespace sporeling
