// With ALONG_ROWS, reduces each row of x to one number. Otherwise it reduces each `terms` rows to one.

kernel void run(ARGUMENTS) {
  BIND_POINTERS;
  JOIN_TEAM;
  const int row = get_global_id(2);
#if ALONG_ROWS
  COLLECT_ROW(total, KIND, LOAD(x, row, column, columns - column));
  const int column = 0, count = 1;
#else
  const int column = get_global_id(1) * WIDTH, count = columns - column;
  COLLECT(total, KIND, term, terms, 1, LOAD(x, row * terms + term, column, count));
#endif
  if (MEMBER == 0) FINISH(total / divisor, row, column, count);
}
