#include "formats/detection.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "formats/tflite/operator_table.h"
#include "ir/ops/ordering.h"

namespace sporeling::tflite {
namespace {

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

ValueId post_process(Call& call) {
  return call.set_outputs(detect_objects(call, call.options(), call.input(0, 3), call.input(1, 3), call.input(2, 2)));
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
