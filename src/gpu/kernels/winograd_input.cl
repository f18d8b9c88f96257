// The first of the three steps of F(4x4, 3x3): each 6x6 tile of the image `a` to one row of each of y's 36 planes.

static inline void transform(floats* d, int step) {
  const floats d0 = d[0], d1 = d[step], d2 = d[2 * step], d3 = d[3 * step], d4 = d[4 * step], d5 = d[5 * step];
  d[0] = 4.0f * d0 - 5.0f * d2 + d4;
  d[step] = (d4 - 4.0f * d2) + (d3 - 4.0f * d1);
  d[2 * step] = (d4 - 4.0f * d2) - (d3 - 4.0f * d1);
  d[3 * step] = (d4 - d2) + 2.0f * (d3 - d1);
  d[4 * step] = (d4 - d2) - 2.0f * (d3 - d1);
  d[5 * step] = 4.0f * d1 - 5.0f * d3 + d5;
}

kernel void run(ARGUMENTS) {
  BIND_POINTERS;
  const int channel = get_global_id(0) * WIDTH;
  const int tile = get_global_id(1);
  if (channel >= channels || tile >= tiles) return;
  const int count = channels - channel;
  const int line = tile / tiles_across;
  const int top = line % tiles_down * 4 - pad_y;
  const int left = tile % tiles_across * 4 - pad_x;
  const int image = line / tiles_down * image_step + channel;

  floats d[36];
  for (int i = 0; i < 6; ++i) {
    for (int j = 0; j < 6; ++j) {
      const bool is_inside = top + i >= 0 && top + i < height && left + j >= 0 && left + j < width;
      d[6 * i + j] = 0.0f;
      if (is_inside) d[6 * i + j] = SOME(a, image + (top + i) * line_step + (left + j) * pixel_step, count);
    }
    transform(d + 6 * i, 1);
  }
  for (int j = 0; j < 6; ++j) {
    transform(d + j, 6);
    for (int i = 0; i < 6; ++i) STORE(y, (6 * i + j) * tiles + tile, channel, count, d[6 * i + j]);
  }
}
