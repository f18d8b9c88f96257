#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "formats/layers.h"
#include "formats/tflite/operator_table.h"
#include "ir/ops/gather.h"
#include "ir/ops/ordering.h"

namespace sporeling::tflite {
namespace {

ValueId is_kept(const Call& call, ValueId chosen) { return call.at_most(call.integer(0), chosen); }

ValueId count_kept(const Call& call, ValueId chosen) {
  return call.reduce(ReduceKind::kSum, call.cast(is_kept(call, chosen), DType::kI32), {0});
}

/// The rows of `table` that are chosen, and zeros for each -1.
ValueId rows_or_zeros(const Call& call, ValueId table, ValueId chosen) {
  return call.gather(call.fitted(table, 0, call.shifted(call.extent(table, 0), 1)), chosen);
}

template <bool kGivesScores>
ValueId non_max_suppression(Call& call) {
  if (kGivesScores) {
    const ValueId sigma = call.as_scalar(call.input(5));
    require_support(call.is_constant(sigma) && call.numbers(sigma)[0] == 0, "soft suppression is not supported");
  }
  const ValueId scores = call.input(1, 1);
  // An overlap that equals the threshold suppresses too.
  const ValueId tolerated = call.shifted(call.scaled(call.cast(call.input(3), DType::kF64), 1 - 0x1p-40), -0x1p-200);
  const ValueId all = call.emit(Suppress{}, {call.unsqueeze(call.input(0, 2), {0}), call.unsqueeze(scores, {0, 1}),
                                             call.input(2), tolerated, call.input(4)});
  const ValueId chosen = call.fitted(call.flat(all), 0, call.flat(call.indices(2)), -1);
  if (kGivesScores) call.set_output(1, rows_or_zeros(call, scores, chosen));
  call.set_output(kGivesScores ? 2 : 1, call.as_scalar(count_kept(call, chosen)));
  return call.max(chosen, call.integer(0));
}

/// [n, 4], from offsets to anchors that are centres and sizes.
ValueId decode_boxes(const Call& call) {
  const Options& options = call.options();
  const ValueId scales = call.list(DType::kF32, std::array{options.real("y_scale"), options.real("x_scale"),
                                                           options.real("h_scale"), options.real("w_scale")});
  const ValueId offsets = call.div(call.slice(call.squeeze(call.input(0, 3), {0}), 1, 0, 4), scales);
  const ValueId sizes = call.slice(call.input(2, 2), 1, 2, 4);
  const ValueId centres = call.add(call.mul(call.slice(offsets, 1, 0, 2), sizes), call.slice(call.input(2), 1, 0, 2));
  const ValueId halves = call.scaled(call.mul(call.unary(UnaryKind::kExp, call.slice(offsets, 1, 2, 4)), sizes), 0.5);
  return call.concatenate({call.sub(centres, halves), call.add(centres, halves)}, 1);
}

/// `scores` is [classes, n], and the result [classes, most].
ValueId suppress(const Call& call, ValueId boxes, ValueId scores, int64_t most) {
  const auto real = [&](double value) { return call.builder().scalar(DType::kF64, value); };
  const auto least = static_cast<float>(call.options().real("nms_score_threshold"));
  const ValueId all =
      call.emit(Suppress{}, {call.unsqueeze(boxes, {0}), call.unsqueeze(scores, {0}), call.integer(most),
                             real(static_cast<float>(call.options().real("nms_iou_threshold"))),
                             real(std::nextafter(double{least}, -1.0))});
  return call.fitted(call.squeeze(all, {0}), 1, call.integers({most}), -1);
}

/// Lists with an entry for each detection. The box is -1 where there is none.
struct Detections {
  ValueId boxes;
  ValueId classes;
  ValueId count;
};

Detections suppress_each_class(const Call& call, ValueId boxes, ValueId scores, int64_t most) {
  const int64_t each = call.options().integer("detections_per_class");
  const ValueId by_class = call.transpose(scores, {1, 0});
  const ValueId chosen = suppress(call, boxes, by_class, each);
  constexpr double kLowest = -std::numeric_limits<double>::infinity();
  const ValueId merits = call.emit(
      GatherElements{1}, {call.fitted(by_class, 1, call.shifted(call.extent(scores, 0), 1), kLowest), chosen});
  const ValueId room = call.shifted(call.size(chosen, 0, 2), static_cast<double>(most));
  const ValueId best =
      top_elements(call, call.fitted(call.flat(merits), 0, room, kLowest), 0, call.integers({most}), true).positions;
  const ValueId kept = call.gather(call.fitted(call.flat(chosen), 0, room, -1), best);
  return {kept, call.div(best, call.integer(each)), count_kept(call, kept)};
}

Detections suppress_by_best_class(const Call& call, ValueId boxes, ValueId scores, int64_t most, int64_t per_box) {
  const ValueId chosen =
      call.flat(suppress(call, boxes, call.transpose(call.reduce(ReduceKind::kMax, scores, {1}), {1, 0}), most));
  const ValueId ranked = call.integers({std::min(per_box, call.options().integer("num_classes"))});
  const ValueId classes = top_elements(call, rows_or_zeros(call, scores, chosen), 1, ranked, true).positions;
  const ValueId repeated = call.broadcast(call.unsqueeze(chosen, {1}), call.shape_of(classes));
  const ValueId width = call.integers({per_box});
  return {call.flat(call.fitted(repeated, 1, width, -1)), call.flat(call.fitted(classes, 1, width)),
          count_kept(call, chosen)};
}

ValueId post_process(Call& call) {
  const Options& options = call.options();
  const int64_t most = options.integer("max_detections");
  const int64_t per_box = options.integer("max_classes_per_detection");
  require(most > 0 && per_box > 0 && options.integer("num_classes") > 0,
          "its counts of detections and classes must be positive");
  const ValueId boxes = decode_boxes(call);
  const ValueId scores = call.slice(call.squeeze(call.input(1, 3), {0}), 1, -options.integer("num_classes"), INT64_MAX);
  const Detections found = options.flag("use_regular_nms") ? suppress_each_class(call, boxes, scores, most)
                                                           : suppress_by_best_class(call, boxes, scores, most, per_box);
  const ValueId classes = call.select(is_kept(call, found.boxes), found.classes, call.integer(0));
  const ValueId merits =
      call.emit(GatherElements{1}, {rows_or_zeros(call, scores, found.boxes), call.unsqueeze(classes, {1})});
  const auto batch_of = [&](ValueId x) {
    return call.unsqueeze(call.fitted(call.cast(x, DType::kF32), 0, call.integers({most * per_box})), {0});
  };
  return call.set_outputs(std::array{batch_of(rows_or_zeros(call, boxes, found.boxes)), batch_of(classes),
                                     batch_of(call.flat(merits)), call.cast(found.count, DType::kF32)});
}

constexpr Operator kOperators[] = {
    {120, "NON_MAX_SUPPRESSION_V4", non_max_suppression<false>},
    {121, "NON_MAX_SUPPRESSION_V5", non_max_suppression<true>},
    {kCustomCode, "TFLite_Detection_PostProcess", as_reals<post_process>, 0,
     "max_detections:i max_classes_per_detection:i detections_per_class:i=100 use_regular_nms:b=0 "
     "nms_score_threshold:f nms_iou_threshold:f num_classes:i y_scale:f x_scale:f h_scale:f w_scale:f"},
};

}  // namespace

std::span<const Operator> detection_operators() { return kOperators; }

}  // namespace sporeling::tflite
