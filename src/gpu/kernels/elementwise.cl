// FINISH does it all. An item takes `span` of the `columns` in one of the `rows`.

kernel void run(ARGUMENTS) {
  BIND_POINTERS;
  const int row = get_global_id(1);
  const int first = get_global_id(0) * span;
  if (row >= rows) return;
  for (int column = first; column < min(first + span, columns); column += WIDTH) {
    const int count = columns - column;
    FINISH(0, row, column, count);
  }
}
