// For kernels in which a group of up to TEAM items, a power of two, sums something together.

#define SUM 0
#define PRODUCT 1
#define MINIMUM 2
#define MAXIMUM 3
#define COMBINE(kind, a, b) \
  (kind == SUM ? (a) + (b) : kind == PRODUCT ? (a) * (b) : kind == MINIMUM ? LEAST(a, b) : GREATEST(a, b))
#define IDENTITY(kind) (kind == SUM ? 0.0f : kind == PRODUCT ? 1.0f : kind == MINIMUM ? INFINITY : -INFINITY)

#if TEAM == 1
#define MEMBER 0
#define MEMBERS 1
#define JOIN_TEAM
#define ACROSS_TEAM(kind, value) (value)
#else
#define MEMBER ((int)get_local_id(0))
#define MEMBERS ((int)get_local_size(0))
#define JOIN_TEAM local floats shares[TEAM]
#define ACROSS_TEAM(kind, value) across_team(shares, kind, value)

static inline floats across_team(local floats* shares, int kind, floats value) {
  shares[MEMBER] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int reach = MEMBERS / 2; reach > 0; reach /= 2) {
    if (MEMBER < reach) shares[MEMBER] = COMBINE(kind, shares[MEMBER], shares[MEMBER + reach]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  const floats total = shares[0];
  barrier(CLK_LOCAL_MEM_FENCE);
  return total;
}
#endif

// Sets `total` to the combination of `term` for each `i` below `end` in steps of `step`. Blocks keep long sums
// accurate.
#define COLLECT(total, kind, i, end, step, term)                                                \
  floats total = IDENTITY(kind);                                                                \
  for (int start = MEMBER * (step); start < (end); start += 64 * MEMBERS * (step)) {            \
    floats block = IDENTITY(kind);                                                              \
    for (int i = start; i < min(start + 64 * MEMBERS * (step), (end)); i += MEMBERS * (step)) { \
      const floats next = term;                                                                 \
      block = COMBINE(kind, block, next);                                                       \
    }                                                                                           \
    total = COMBINE(kind, total, block);                                                        \
  }                                                                                             \
  total = ACROSS_TEAM(kind, total)

static inline floats first_lanes(floats value, int count, float others) {
  if (count >= WIDTH) return value;
  float lanes[WIDTH];
  put_whole_float(value, lanes);
  for (int i = count; i < WIDTH; ++i) lanes[i] = others;
  return whole_float(lanes);
}

static inline floats across_lanes(int kind, floats value) {
  float lanes[WIDTH];
  put_whole_float(value, lanes);
  UNROLLED for (int reach = WIDTH / 2; reach > 0; reach /= 2) {
    UNROLLED for (int i = 0; i < reach; ++i) lanes[i] = COMBINE(kind, lanes[i], lanes[i + reach]);
  }
  return lanes[0];
}

// The same over the `columns` of a row, for a term of `column`. Each lane gets the whole.
#define COLLECT_ROW(total, kind, term)                                                               \
  COLLECT(total, kind, column, columns, WIDTH, first_lanes(term, columns - column, IDENTITY(kind))); \
  total = across_lanes(kind, total)

#define EACH_COLUMN for (int column = MEMBER * WIDTH; column < columns; column += MEMBERS * WIDTH)
