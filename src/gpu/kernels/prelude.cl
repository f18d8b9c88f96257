// What comes before every kernel. gpu/call.h explains ARGUMENTS, BIND_POINTERS, WIDTH and tables.
//
// A kernel gives each vector of its results to FINISH(value, row, column, count), which computes the nodes that are
// fused with it, and stores. Here and below, `count` is the number of columns that are left, and may exceed WIDTH.

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#define UNROLLED _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")

#if WIDTH == 1
typedef float floats;
#define whole_float(at) (*(at))
#define whole_half(at) vload_half(0, at)
#define put_whole_float(value, at) (*(at) = (value))
#define put_whole_half(value, at) vstore_half(value, 0, at)
#else
typedef JOIN(float, WIDTH) floats;
#define whole_float(at) JOIN(vload, WIDTH)(0, at)
#define whole_half(at) JOIN(vload_half, WIDTH)(0, at)
#define put_whole_float(value, at) JOIN(vstore, WIDTH)(value, 0, at)
#define put_whole_half(value, at) JOIN(vstore_half, WIDTH)(value, 0, at)
#endif
#define one_float(at) (*(at))
#define one_half(at) vload_half(0, at)
#define put_one_float(value, at) (*(at) = (value))
#define put_one_half(value, at) vstore_half(value, 0, at)

#define fit_float(value) (value)
// A finite number stays finite, as the masks of attention need.
static inline floats fit_half(floats value) {
  return fabs(value) > 65504.0f && fabs(value) < INFINITY ? copysign((floats)65504.0f, value) : value;
}

// The lanes past `count` repeat the last that is inside.
#define DEFINE_FLOAT_ACCESS(type)                                                         \
  static inline floats load_##type(global const type* at, int step, int count) {          \
    if (step == 0) return (floats)one_##type(at);                                         \
    if (step == 1 && count >= WIDTH) return whole_##type(at);                             \
    float lanes[WIDTH];                                                                   \
    for (int i = 0; i < WIDTH; ++i) lanes[i] = one_##type(at + min(i, count - 1) * step); \
    return whole_float(lanes);                                                            \
  }                                                                                       \
  static inline void store_##type(global type* at, int step, int count, floats value) {   \
    if (step == 1 && count >= WIDTH) {                                                    \
      put_whole_##type(fit_##type(value), at);                                            \
      return;                                                                             \
    }                                                                                     \
    float lanes[WIDTH];                                                                   \
    put_whole_float(fit_##type(value), lanes);                                            \
    for (int i = 0; i < min(count, WIDTH); ++i) put_one_##type(lanes[i], at + i * step);  \
  }
DEFINE_FLOAT_ACCESS(float)
DEFINE_FLOAT_ACCESS(half)

// Integers come one at a time.
#define DEFINE_INTEGER_ACCESS(type)                                                          \
  static inline type load_##type(global const type* at, int step, int count) { return *at; } \
  static inline void store_##type(global type* at, int step, int count, type value) { *at = value; }
DEFINE_INTEGER_ACCESS(char)
DEFINE_INTEGER_ACCESS(uchar)
DEFINE_INTEGER_ACCESS(int)
DEFINE_INTEGER_ACCESS(long)

// At an offset from a pointer to floats or halves.
#define ONE(name, offset) JOIN(one_, name##_type)(name + (offset))
#define WHOLE(name, offset) JOIN(whole_, name##_type)(name + (offset))
#define SOME(name, offset, count) JOIN(load_, name##_type)(name + (offset), 1, count)

// In a table.
#define PLACE(name, row, column) (name + name##_at(row) + (column)*name##_step)
#define LOAD(name, row, column, count) JOIN(load_, name##_type)(PLACE(name, row, column), name##_step, count)
#define STORE(name, row, column, count, value) \
  JOIN(store_, name##_type)(PLACE(name, row, column), name##_step, count, value)

// Unlike OpenCL's own, these pass NaN on.
#define LEAST(a, b) ((b) < (a) || (b) != (b) ? (b) : (a))
#define GREATEST(a, b) ((b) > (a) || (b) != (b) ? (b) : (a))

static inline floats bounded(floats x, floats low, floats high) {
  const floats raised = x < low ? low : x;
  return raised > high ? high : raised;
}

// In PoCL 3.1, one large lane spoils the sines and cosines of the small ones beside it.
#define DEFINE_BY_LANES(name, function)                                   \
  static inline floats name(floats x) {                                   \
    float lanes[WIDTH];                                                   \
    put_whole_float(x, lanes);                                            \
    ROLLED for (int i = 0; i < WIDTH; ++i) lanes[i] = function(lanes[i]); \
    return whole_float(lanes);                                            \
  }
DEFINE_BY_LANES(sine, sin)
DEFINE_BY_LANES(cosine, cos)

static inline floats sigmoid(floats x) { return 1.0f / (1.0f + exp(-x)); }

// x times the normal distribution. The tail is formula 7.1.26 of Abramowitz and Stegun, which is within 1.5e-7 and
// several times as quick as erfc.
static inline floats gelu(floats x) {
  const floats t = 1.0f / (1.0f + 0.3275911f * M_SQRT1_2_F * fabs(x));
  const floats series =
      0.254829592f + t * (-0.284496736f + t * (1.421413741f + t * (-1.453152027f + t * 1.061405429f)));
  const floats tail = 0.5f * t * series * exp(-0.5f * x * x);
  return x * (x < 0.0f ? tail : 1.0f - tail);
}
