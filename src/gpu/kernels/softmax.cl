// Of each row of x. For attention, that is first SCALED and perhaps MASKED.

#define TERM(name) LOAD(name, row, column, columns - column)
#if MASKED
#define X (TERM(x) * TERM(scale) + TERM(mask))
#elif SCALED
#define X (TERM(x) * TERM(scale))
#else
#define X TERM(x)
#endif

kernel void run(ARGUMENTS) {
#pragma OPENCL FP_CONTRACT OFF  // X must be the same number each time.
  BIND_POINTERS;
  JOIN_TEAM;
  const int row = get_global_id(2);
  COLLECT_ROW(largest, MAXIMUM, X);
  COLLECT_ROW(sum, SUM, exp(X - largest));
  const floats norm = LOGARITHM ? log(sum) : 1.0f / sum;
  EACH_COLUMN {
    const int count = columns - column;
    floats result = LOGARITHM ? X - largest - norm : exp(X - largest) * norm;
    if (NAN_AS_ZERO) result = result != result ? (floats)0.0f : result;
    FINISH(result, row, column, count);
  }
}
