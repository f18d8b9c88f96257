// The rows of x are [outer, extent], and those of the result [outer, picks]. Each is the row that an index names, or
// with BLENDS the weighted sum of `taps` of them.

kernel void run(ARGUMENTS) {
  BIND_POINTERS;
  const int column = get_global_id(0) * WIDTH;
  const int row = get_global_id(1);
  if (column >= columns || row >= rows) return;
  const int count = columns - column;
  const int first = row / picks * extent;
  const int pick = row % picks;

#if BLENDS
  floats sum = 0.0f;
  for (int tap = pick * taps; tap < (pick + 1) * taps; ++tap) {
    const int source = first + indices[tap];
    sum += weights[tap] * LOAD(x, source, column, count);
  }
  FINISH(sum, row, column, count);
#else
  long index = LOAD(indices, pick, 0, 1);
#if CHECKS
  if (index < -extent || index >= extent) {
    atomic_min(fault_word, fault);
    index = 0;
  }
#endif
  const int source = first + (index < 0 ? index + extent : index);
  FINISH(LOAD(x, source, column, count), row, column, count);
#endif
}
