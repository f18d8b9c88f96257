// Gives each row of x a mean of zero and a variance of one.

#define X LOAD(x, row, column, columns - column)

static inline floats squared(floats value) { return value * value; }

kernel void run(ARGUMENTS) {
  BIND_POINTERS;
  JOIN_TEAM;
  const int row = get_global_id(2);
  // The mean is found in two parts, so that one which dwarfs the deviation costs no precision.
  COLLECT_ROW(sum, SUM, X);
  const floats rough = sum / (float)columns;
  COLLECT_ROW(rest, SUM, X - rough);
  const floats fine = rest / (float)columns;
  COLLECT_ROW(squares, SUM, squared(X - rough - fine));
  const floats scale = 1.0f / sqrt(squares / (float)columns + epsilon);
  EACH_COLUMN {
    const int count = columns - column;
    FINISH((X - rough - fine) * scale, row, column, count);
  }
}
