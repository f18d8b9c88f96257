#include "kernels/simd/entry_points.h"
#include "kernels/simd/vector.h"

// Both reductions go by blocks, and halve what is longer than a block, so that rounding errors grow only with the
// logarithm of the length.

namespace sporeling::kernels::SPORELING_ISA {
namespace {

struct Sum {
  static constexpr float kIdentity = 0;
  SPORELING_INLINE static Vector join(Vector a, Vector b) { return a + b; }
};
struct Multiple {
  static constexpr float kIdentity = 1;
  SPORELING_INLINE static Vector join(Vector a, Vector b) { return a * b; }
};
struct Least {
  static constexpr float kIdentity = kInfinity;
  SPORELING_INLINE static Vector join(Vector a, Vector b) { return minimum(a, b); }
};
struct Greatest {
  static constexpr float kIdentity = -kInfinity;
  SPORELING_INLINE static Vector join(Vector a, Vector b) { return maximum(a, b); }
};

template <typename Body>
void with_reducer(ReduceKind kind, const Body& body) {
  if (kind == ReduceKind::kProduct) return body(Multiple());
  if (kind == ReduceKind::kMin) return body(Least());
  if (kind == ReduceKind::kMax) return body(Greatest());
  body(Sum());
}

template <typename Reducer>
Vector reduce_to_vector(const float* row, int64_t columns) {
  constexpr int64_t kBlock = 64 * kLanes;
  if (columns > kBlock) {
    const int64_t half = parts_of(columns, 2 * kBlock) * kBlock;
    return Reducer::join(reduce_to_vector<Reducer>(row, half), reduce_to_vector<Reducer>(row + half, columns - half));
  }
  const Vector identity = splat(Reducer::kIdentity);
  Vector result = identity;
  for_each_vector(columns, [&](int64_t column, const auto& lanes) SPORELING_LAMBDA {
    result = Reducer::join(result, lanes.fill_rest(lanes.load(row + column), identity));
  });
  return result;
}

template <typename Reducer>
float reduce_lanes(Vector vector) {
  float lanes[2 * kLanes] = {};
  for (int64_t half = kLanes / 2; half > 0; half /= 2) {
    store(vector, lanes);
    vector = Reducer::join(vector, load(lanes + half));
  }
  return hn::GetLane(vector);
}

template <>
float reduce_lanes<Sum>(Vector vector) {
  return sum_of_lanes(vector);
}

/// The columns that are reduced together.
constexpr int64_t kStripWidth = 64 * kLanes;

template <typename Reducer, int kVectors, typename Lanes>
SPORELING_INLINE void reduce_vectors(ConstRows input, int64_t rows, const Lanes& lanes, float* output) {
  Vector results[kVectors];
  SPORELING_UNROLL
  for (Vector& result : results) result = splat(Reducer::kIdentity);
  for (int64_t row = 0; row < rows; ++row) {
    SPORELING_UNROLL
    for (int v = 0; v < kVectors; ++v) results[v] = Reducer::join(results[v], lanes.load(input[row] + v * kLanes));
  }
  SPORELING_UNROLL
  for (int v = 0; v < kVectors; ++v) lanes.store(results[v], output + v * kLanes);
}

template <typename Reducer>
void reduce_strip(ConstRows input, Extent extent, float* output) {
  constexpr int64_t kBlock = 32;
  if (extent.rows > kBlock) {
    const int64_t half = extent.rows / 2;
    alignas(64) float rest[kStripWidth];
    reduce_strip<Reducer>(input, {half, extent.columns}, output);
    reduce_strip<Reducer>({input[half], input.step}, {extent.rows - half, extent.columns}, rest);
    for_each_vector(extent.columns, [&](int64_t column, const auto& lanes) SPORELING_LAMBDA {
      lanes.store(Reducer::join(lanes.load(output + column), lanes.load(rest + column)), output + column);
    });
    return;
  }
  int64_t done = 0;
  for (; done + 4 * kLanes <= extent.columns; done += 4 * kLanes) {
    reduce_vectors<Reducer, 4>({input.data + done, input.step}, extent.rows, Whole(), output + done);
  }
  for_each_vector(extent.columns - done, [&](int64_t column, const auto& lanes) SPORELING_LAMBDA {
    reduce_vectors<Reducer, 1>({input.data + done + column, input.step}, extent.rows, lanes, output + done + column);
  });
}

}  // namespace

void reduce_rows(ReduceKind kind, ConstRows input, Rows output, Extent extent) {
  const float divisor = kind == ReduceKind::kMean ? static_cast<float>(extent.columns) : 1;
  with_reducer(kind, [&]<typename Reducer>(Reducer) {
    for (int64_t row = 0; row < extent.rows; ++row) {
      *output[row] = reduce_lanes<Reducer>(reduce_to_vector<Reducer>(input[row], extent.columns)) / divisor;
    }
  });
}

void reduce_columns(ReduceKind kind, ConstRows input, float* output, Extent extent) {
  with_reducer(kind, [&]<typename Reducer>(Reducer) {
    for (int64_t column = 0; column < extent.columns; column += kStripWidth) {
      const Extent strip = {extent.rows, lesser(kStripWidth, extent.columns - column)};
      reduce_strip<Reducer>({input.data + column, input.step}, strip, output + column);
    }
  });
  if (kind != ReduceKind::kMean) return;
  const auto count = static_cast<float>(extent.rows);
  binary(BinaryKind::kDiv, {{output, 0}}, {{&count, 0}, true}, {output, 0}, {1, extent.columns});
}

}  // namespace sporeling::kernels::SPORELING_ISA
