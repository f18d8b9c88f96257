#include "kernels/simd/tile.h"

#include "kernels/simd/entry_points.h"

namespace sporeling::kernels::SPORELING_ISA {
namespace {

/// Sums fill the registers but for a row of the panel and one element of a. Past eight rows the pointers would spill.
constexpr int tallest_tile(int vectors) {
  const int rows = (kRegisters - vectors - 1) / vectors;
  return rows < 8 ? rows : 8;
}

/// Where a strip has got to.
struct Cursor {
  const float* a;
  int64_t place_in_line;
  int64_t row;
  const float* ahead;
  const float* ahead_end;
};

template <bool kHasPairs>
SPORELING_INLINE Vector multiply_add(Vector a, Vector b, Vector sum) {
#if SPORELING_HAS_AVX512
  if constexpr (kHasPairs) {
    // Written out, so that the compiler need not be told of an extension that it could then use anywhere.
    asm("vdpbf16ps %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
    return sum;
  }
#endif
  return hn::MulAdd(a, b, sum);
}

template <int kRows, int kVectors>
struct Tile {
  Vector sums[kRows][kVectors];

  template <typename Body>
  SPORELING_INLINE void each(const Body& body) {
    SPORELING_UNROLL
    for (int r = 0; r < kRows; ++r) {
      SPORELING_UNROLL
      for (int v = 0; v < kVectors; ++v) body(sums[r][v], r, v * kLanes);
    }
  }

  /// Calls `body(sum, address, lanes)` for the tile's place in `rows`, whose last vector has `last_lanes` lanes.
  template <typename Float, typename Body>
  SPORELING_INLINE void each_in(Float* row, int64_t step, int64_t last_lanes, const Body& body) {
    const auto visit = [&](const auto& last) SPORELING_LAMBDA {
      SPORELING_UNROLL
      for (int r = 0; r < kRows; ++r, row += step) {
        SPORELING_UNROLL
        for (int v = 0; v < kVectors - 1; ++v) body(sums[r][v], row + v * kLanes, Whole());
        body(sums[r][kVectors - 1], row + (kVectors - 1) * kLanes, last);
      }
    };
    if (kLanes == 1 || last_lanes == kLanes) return visit(Whole());
    visit(Part(last_lanes));
  }

  SPORELING_INLINE static void prefetch(const float* row, int64_t step) {
    SPORELING_UNROLL
    for (int r = 0; r < kRows; ++r, row += step) {
      SPORELING_UNROLL
      for (int64_t column = 0; column < kVectors * kLanes; column += kLineFloats) __builtin_prefetch(row + column);
    }
  }

  template <bool kHasPairs, bool kFetches>
  SPORELING_INLINE void accumulate(const float* const (&a)[kRows], const Strip& strip, const float* ahead) {
    const float* b = strip.b;
    int64_t run = 0;
    do {
      int64_t k = strip.a.run_offsets[run];
      const int64_t end = k + strip.a.run_length;
      do {
        Vector weights[kVectors];
        SPORELING_UNROLL
        for (int v = 0; v < kVectors; ++v) weights[v] = load(b + v * kLanes);
        if constexpr (kFetches) __builtin_prefetch(ahead, 0, 2);
        SPORELING_UNROLL
        for (int r = 0; r < kRows; ++r) {
          const Vector element = splat(a[r][k]);
          SPORELING_UNROLL
          for (int v = 0; v < kVectors; ++v) sums[r][v] = multiply_add<kHasPairs>(element, weights[v], sums[r][v]);
        }
        b += kVectors * kLanes;
        ahead += kLanes;
      } while (++k != end);
    } while (++run != strip.a.runs);
  }

  SPORELING_INLINE void finish(const Epilogue& epilogue, int64_t row, int64_t last_lanes) {
    const float* scale = epilogue.scale;
    const float* bias = epilogue.bias;
    if (scale != nullptr) {
      each([&](Vector& sum, int, int64_t column) SPORELING_LAMBDA { sum *= load(scale + column); });
    }
    if (bias != nullptr) {
      each([&](Vector& sum, int, int64_t column) SPORELING_LAMBDA { sum += load(bias + column); });
    }
    if (epilogue.residual.data != nullptr) {
      each_in(epilogue.residual[row], epilogue.residual.step, last_lanes,
              [](Vector& sum, const float* at, const auto& lanes) SPORELING_LAMBDA { sum += lanes.load(at); });
    }
    const Activation activation(epilogue.activation);
    if (activation.clamps) each([&](Vector& sum, int, int64_t) SPORELING_LAMBDA { sum = activation.clamp(sum); });
  }
};

template <int kRows, int kVectors, bool kHasPairs>
void multiply_tiles(const Strip& strip, Cursor& cursor, int64_t tiles) {
  const int64_t last_lanes = strip.extent.columns - (kVectors - 1) * kLanes;
  for (; tiles > 0; --tiles) {
    const float* a[kRows];
    SPORELING_UNROLL
    for (int r = 0; r < kRows; ++r) {
      a[r] = cursor.a;
      cursor.a += strip.a.step;
      if (++cursor.place_in_line == strip.a.rows_per_line) {
        cursor.a += strip.a.line_step - strip.a.rows_per_line * strip.a.step;
        cursor.place_in_line = 0;
      }
    }
    Tile<kRows, kVectors> tile;
    if (strip.finish != nullptr && strip.c.step > kVectors * kLanes) {
      // Rows this far apart defeat the hardware's prefetcher.
      tile.prefetch(strip.c[cursor.row], strip.c.step);
      const ConstRows residual = strip.finish->residual;
      if (residual.data != nullptr) tile.prefetch(residual[cursor.row], residual.step);
    }
    if (strip.resumes) {
      tile.each_in(strip.c[cursor.row], strip.c.step, last_lanes,
                   [](Vector& sum, const float* at, const auto& lanes) SPORELING_LAMBDA { sum = lanes.load(at); });
    } else {
      tile.each([](Vector& sum, int, int64_t) SPORELING_LAMBDA { sum = zero(); });
    }
    if (kRows > 1 && cursor.ahead < cursor.ahead_end) {
      tile.template accumulate<kHasPairs, true>(a, strip, cursor.ahead);
      cursor.ahead += strip.a.runs * strip.a.run_length * kLanes;
    } else {
      tile.template accumulate<kHasPairs, false>(a, strip, nullptr);
    }
    if (strip.finish != nullptr) tile.finish(*strip.finish, cursor.row, last_lanes);
    tile.each_in(strip.c[cursor.row], strip.c.step, last_lanes,
                 [](Vector& sum, float* at, const auto& lanes) SPORELING_LAMBDA { lanes.store(sum, at); });
    cursor.row += kRows;
  }
}

using TileFunction = void (*)(const Strip&, Cursor&, int64_t);

template <bool kHasPairs>
struct TileTable {
  TileFunction by_shape[kPanelVectors + 2][tallest_tile(1) + 1] = {};

  template <int kVectors = 1, int kRows = 1>
  constexpr TileTable& fill() {
    by_shape[kVectors][kRows] = multiply_tiles<kRows, kVectors, kHasPairs>;
    if constexpr (kRows < tallest_tile(kVectors)) {
      fill<kVectors, kRows + 1>();
    } else if constexpr (kVectors <= kPanelVectors) {
      fill<kVectors + 1, 1>();
    }
    return *this;
  }
};

template <bool kHasPairs>
constexpr TileTable<kHasPairs> kTiles = TileTable<kHasPairs>().fill();

}  // namespace

void multiply_strip(const Strip& strip) {
  const int vectors = static_cast<int>(parts_of(strip.extent.columns, kLanes));
  const UnaryFunction* later = strip.finish != nullptr ? Activation(strip.finish->activation).later : nullptr;
  Cursor cursor = {strip.a.data, strip.place_in_line, 0, strip.ahead, strip.ahead + strip.ahead_floats};

  const TileFunction* by_height = kTiles<false>.by_shape[vectors];
#if SPORELING_HAS_AVX512
  if (strip.has_pairs) by_height = kTiles<true>.by_shape[vectors];
#endif

  const auto run = [&](int height, int tiles) {
    // Few enough that their results are still in the nearest cache for the activation.
    const int at_once = later != nullptr ? 4 : tiles;
    for (; tiles > 0; tiles -= at_once) {
      const int64_t first = cursor.row;
      by_height[height](strip, cursor, lesser(at_once, tiles));
      activate(later, {strip.c[first], strip.c.step}, {cursor.row - first, strip.extent.columns});
    }
  };
  // Heights differ by one at most, so that no short, slow tile is left at the end.
  const int rows = static_cast<int>(strip.extent.rows);
  const int tiles = (rows - 1) / tallest_tile(vectors) + 1;
  run(rows / tiles + 1, rows % tiles);
  run(rows / tiles, tiles - rows % tiles);
}

}  // namespace sporeling::kernels::SPORELING_ISA
