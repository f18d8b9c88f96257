// The last of the three steps of F(4x4, 3x3): one row of each of x's 36 planes to a 4x4 tile of the result.

static inline void transform(floats* m, int step) {
  const floats near_sum = m[step] + m[2 * step], near_gap = m[step] - m[2 * step];
  const floats far_sum = m[3 * step] + m[4 * step], far_gap = m[3 * step] - m[4 * step];
  m[0] += near_sum + far_sum;
  m[step] = near_gap + 2.0f * far_gap;
  m[2 * step] = near_sum + 4.0f * far_sum;
  m[3 * step] = near_gap + 8.0f * far_gap + m[5 * step];
}

kernel void run(ARGUMENTS) {
  BIND_POINTERS;
  const int channel = get_global_id(0) * WIDTH;
  const int tile = get_global_id(1);
  if (channel >= channels || tile >= tiles) return;
  const int count = channels - channel;
  const int line = tile / tiles_across;
  const int top = line % tiles_down * 4;
  const int left = tile % tiles_across * 4;

  floats m[36];
  for (int j = 0; j < 6; ++j) {
    for (int i = 0; i < 6; ++i) m[6 * i + j] = LOAD(x, (6 * i + j) * tiles + tile, channel, count);
    transform(m + j, 6);
  }
  ROLLED for (int i = 0; i < min(4, out_height - top); ++i) {
    transform(m + 6 * i, 1);
    ROLLED for (int j = 0; j < min(4, out_width - left); ++j) {
      const int row = (line / tiles_down * out_height + top + i) * out_width + left + j;
      FINISH(m[6 * i + j], row, channel, count);
    }
  }
}
