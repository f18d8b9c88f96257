#include "data/audio/signal.h"
#include "include/dataset/audio.h"

namespace mindspore::dataset::audio {

using namespace sporeling::data;
using sporeling::Tensor;

namespace {

/// With `is_drawn`, `width` is the most, and `start` is not used.
Step mask(int axis, bool is_drawn, int64_t start, int64_t width, double value) {
  within(axis, 1, 2, "the axis");
  check(start >= 0 && width >= 0, "the mask's start or width is negative");
  return on_signals(2, [=](const Tensor& signal, Random& random) {
    const sporeling::Shape plane = signal.shape().slice(signal.shape().rank() - 2, signal.shape().rank());
    const int64_t extent = plane[axis - 1];
    expect((is_drawn ? 0 : start) + width <= extent, "the mask does not fit in an axis of ", extent);
    return map_entries(signal, 2, plane, [&](Values from, Values to) {
      const int64_t count = is_drawn ? random.below(width + 1) : width;
      const int64_t first = is_drawn ? random.below(extent - count + 1) : start;
      for (int64_t i = 0; i < std::ssize(to); ++i) {
        const int64_t position = axis == 1 ? i / plane[1] : i % plane[1];
        to[i] = position >= first && position < first + count ? value : from[i];
      }
    });
  });
}

}  // namespace

MaskAlongAxis::MaskAlongAxis(int32_t mask_start, int32_t mask_width, float mask_value, int32_t axis)
    : TensorTransform(
          transform("MaskAlongAxis", [&] { return mask(axis, false, mask_start, mask_width, mask_value); })) {}

MaskAlongAxisIID::MaskAlongAxisIID(int32_t mask_param, float mask_value, int32_t axis)
    : TensorTransform(transform("MaskAlongAxisIID", [&] { return mask(axis, true, 0, mask_param, mask_value); })) {}

FrequencyMasking::FrequencyMasking(bool iid_masks, int32_t frequency_mask_param, int32_t mask_start, float mask_value)
    : TensorTransform(transform("FrequencyMasking",
                                [&] { return mask(1, iid_masks, mask_start, frequency_mask_param, mask_value); })) {}

TimeMasking::TimeMasking(bool iid_masks, int32_t time_mask_param, int32_t mask_start, float mask_value)
    : TensorTransform(
          transform("TimeMasking", [&] { return mask(2, iid_masks, mask_start, time_mask_param, mask_value); })) {}

}  // namespace mindspore::dataset::audio
