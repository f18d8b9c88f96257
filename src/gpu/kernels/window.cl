// Slides a window over each channel of the image `a`: a depthwise convolution, or a pool. An item makes PIXELS
// neighbours in one line. The weights are [taps, channels], and padded to whole vectors.

#define WEIGHTED 0
#define MAXIMUM 1
#define MEAN 2
#define MEAN_WITH_PADDING 3

// How many taps lie below `end`.
static inline int taps_below(int end, int start, int size, int dilation) {
  return min((max(end - start, 0) + dilation - 1) / dilation, size);
}

kernel void run(ARGUMENTS) {
  BIND_POINTERS;
  const int channel = get_global_id(0) * WIDTH;
  const int blocks = (out_width + PIXELS - 1) / PIXELS;
  const int line = (int)get_global_id(1) / blocks;
  const int first = (int)get_global_id(1) % blocks * PIXELS;
  if (channel >= channels || line >= lines) return;
  const int count = channels - channel;
  const int top = line % out_height * stride_y - pad_y;
  const int image = line / out_height * image_step + channel;
  const int first_y = taps_below(0, top, size_y, dilation_y), end_y = taps_below(height, top, size_y, dilation_y);

  floats totals[PIXELS];
  UNROLLED for (int p = 0; p < PIXELS; ++p) totals[p] = KIND == MAXIMUM ? -INFINITY : 0.0f;
  for (int tap_y = first_y; tap_y < end_y; ++tap_y) {
    const int start = image + (top + tap_y * dilation_y) * line_step;
    for (int tap_x = 0; tap_x < size_x; ++tap_x) {
#if KIND == WEIGHTED
      const floats weight = WHOLE(weights, (tap_y * size_x + tap_x) * tap_step + channel);
#else
      const floats weight = 1.0f;
#endif
      UNROLLED for (int p = 0; p < PIXELS; ++p) {
        const int x = (first + p) * stride_x - pad_x + tap_x * dilation_x;
        if (x < 0 || x >= width) continue;
        const floats value = SOME(a, start + x * pixel_step, count);
        totals[p] = KIND == MAXIMUM ? GREATEST(totals[p], value) : totals[p] + weight * value;
      }
    }
  }

  floats results[PIXELS];
  UNROLLED for (int p = 0; p < PIXELS; ++p) results[p] = totals[p];
  ROLLED for (int p = 0; p < min(PIXELS, out_width - first); ++p) {
    floats result = results[p];
#if KIND != WEIGHTED
    const int left = (first + p) * stride_x - pad_x;
    const int across = taps_below(width, left, size_x, dilation_x) - taps_below(0, left, size_x, dilation_x);
    const float inside = (float)(end_y - first_y) * across;
    const float padded = (float)taps_below(height + end_pad_y, top, size_y, dilation_y) *
                         taps_below(width + end_pad_x, left, size_x, dilation_x);
    if (KIND != MAXIMUM) result /= KIND == MEAN ? inside : padded;
    if (inside == 0) result = KIND == MAXIMUM ? -FLT_MAX : 0.0f;
#endif
    const int row = line * out_width + first + p;
    FINISH(result, row, channel, count);
  }
}
