// Ends a transposed convolution. Each pixel of the result collects from x, whose rows are [image, tap, y, x].

kernel void run(ARGUMENTS) {
  BIND_POINTERS;
  const int channel = get_global_id(0) * WIDTH;
  const int row = get_global_id(1);
  if (channel >= channels || row >= rows) return;
  const int count = channels - channel;
  const int line = row / out_width;

  floats sum = 0.0f;
  for (int tap_y = 0; tap_y < size_y; ++tap_y) {
    const int down = line % out_height + crop_y - tap_y * dilation_y;
    if (down < 0 || down % stride_y != 0 || down / stride_y >= height) continue;
    for (int tap_x = 0; tap_x < size_x; ++tap_x) {
      const int across = row % out_width + crop_x - tap_x * dilation_x;
      if (across < 0 || across % stride_x != 0 || across / stride_x >= width) continue;
      const int plane = (line / out_height * size_y + tap_y) * size_x + tap_x;
      const int source = (plane * height + down / stride_y) * width + across / stride_x;
      sum += LOAD(x, source, channel, count);
    }
  }
  FINISH(sum, row, channel, count);
}
