// For each part, a [rows, depth] times b [depth, columns]. An item keeps a tile of ROWS by VECTORS sums in registers.
//
// b lies in panels of `panel` columns. With WINDOW, a row is a pixel of the result, and there is a `depth` for each
// tap. A part then is a group of channels, and otherwise a range of rows.

#if HALF_ARITHMETIC
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef half real;
typedef JOIN(half, WIDTH) reals;
#define to_reals JOIN(convert_half, WIDTH)
#define SLAB 32  // So many terms are summed as halves.
#else
typedef float real;
typedef floats reals;
#define to_reals
#define SLAB depth
#define partial sums
#endif

#define EACH_ROW UNROLLED for (int r = 0; r < ROWS; ++r)
#define EACH_VECTOR UNROLLED for (int v = 0; v < VECTORS; ++v)

#define four_float(at) vload4(0, at)
#define four_half(at) vload_half4(0, at)

kernel void run(ARGUMENTS) {
  BIND_POINTERS;
  const int first_row = get_global_id(ROW_AXIS) * ROWS;
  const int first_column = get_global_id(1 - ROW_AXIS) * (VECTORS * WIDTH);
  const int part = get_global_id(2);
  if (first_row >= rows || first_column >= columns) return;

  floats sums[ROWS][VECTORS];
  EACH_ROW EACH_VECTOR sums[r][v] = 0.0f;
  int weights = b_at(part) + first_column / panel * panel_step + first_column % panel;
  int starts[ROWS];

#if WINDOW
  int tops[ROWS], lefts[ROWS], images[ROWS];
  EACH_ROW {
    const int pixel = min(first_row + r, rows - 1);
    const int line = pixel / out_width;
    tops[r] = line % out_height * stride_y - pad_y;
    lefts[r] = pixel % out_width * stride_x - pad_x;
    images[r] = line / out_height * image_step + part * depth * a_step;
  }
  for (int tap = 0; tap < size_y * size_x; ++tap) {
    bool is_inside[ROWS];
    EACH_ROW {
      const int y = tops[r] + tap / size_x * dilation_y;
      const int x = lefts[r] + tap % size_x * dilation_x;
      is_inside[r] = !PADDED || (y >= 0 && y < height && x >= 0 && x < width);
      starts[r] = images[r] + (is_inside[r] ? y * line_step + x * pixel_step : 0);
    }
#define UNLESS_PADDING(value) (is_inside[r] ? (value) : 0.0f)
#else
  {
    EACH_ROW starts[r] = a_at(part * rows + min(first_row + r, rows - 1));
#define UNLESS_PADDING(value) (value)
#endif
    for (int first = 0; first < depth; first += SLAB) {
#if HALF_ARITHMETIC
      reals partial[ROWS][VECTORS];
      EACH_ROW EACH_VECTOR partial[r][v] = 0;
#endif
      for (int k = first; k < min(first + SLAB, depth); k += DEEP) {
        float terms[ROWS][DEEP];
#if DEEP == 4
        EACH_ROW vstore4(JOIN(four_, a_type)(a + starts[r] + k), 0, terms[r]);
#else
        EACH_ROW terms[r][0] = ONE(a, (long)starts[r] + (long)k * a_step);
#endif
        UNROLLED for (int d = 0; d < DEEP; ++d) {
          reals factors[VECTORS];
#if WHOLE_PANELS
          EACH_VECTOR factors[v] = to_reals(WHOLE(b, (long)weights + v * WIDTH));
#else
          EACH_VECTOR {
            const int offset = min(v * WIDTH, columns - first_column - 1);
            factors[v] = to_reals(SOME(b, weights + offset, columns - first_column - offset));
          }
#endif
          weights += depth_step;
          EACH_ROW {
            const real term = UNLESS_PADDING(terms[r][d]);
            EACH_VECTOR partial[r][v] += term * factors[v];
          }
        }
      }
#if HALF_ARITHMETIC
      EACH_ROW EACH_VECTOR sums[r][v] += JOIN(convert_float, WIDTH)(partial[r][v]);
#endif
    }
  }

  // The sums stay in registers only if nothing indexes them by a variable, and FINISH is too long to unroll.
  floats tile[ROWS][VECTORS];
  EACH_ROW EACH_VECTOR tile[r][v] = sums[r][v];
  ROLLED for (int r = 0; r < min(ROWS, rows - first_row); ++r) {
    const int row = (WINDOW ? 0 : part * rows) + first_row + r;
    ROLLED for (int v = 0; v < VECTORS; ++v) {
      const int count = columns - first_column - v * WIDTH;
      const int column = (WINDOW ? part * columns : 0) + first_column + v * WIDTH;
      if (count > 0) FINISH(tile[r][v], row, column, count);
    }
  }
}
