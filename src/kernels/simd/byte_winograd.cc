#include "kernels/simd/byte_winograd.h"

#include "kernels/simd/byte_tile.h"
#include "kernels/simd/finisher.h"

#if SPORELING_HAS_AVX2
namespace sporeling::kernels::SPORELING_ISA {
namespace {

constexpr int64_t kLeastChannels = 16;
constexpr int64_t kLeastTiles = 12;
constexpr int64_t kMostTiles = 96;
constexpr int64_t kTilesAtOnce = 12;
/// About as many transformed weights stay in the second-level cache beside the data.
constexpr int64_t kWeightWords = 80 << 10;
/// Is taken from each byte of data, which halves the largest sum.
constexpr int32_t kShift = 128;
/// From the sums at one point to those at the next.
constexpr int64_t kSumStep = (kTilesAtOnce + kMostRows) * Finisher::kWidest + kLineFloats;

using HalfVector = hn::Vec<HalfTag>;

SPORELING_INLINE HalfVector as_halves(Integers words) { return hn::BitCast(HalfTag(), words); }
SPORELING_INLINE Integers as_words(HalfVector halves) { return hn::BitCast(IntegerTag(), halves); }

/// The transforms along one axis, for so many results. The weights' are multiplied to stay whole. Sums wrap, so they
/// are exact as long as the power of two in that multiple, times a true sum, fits in 32 bits.
template <int kSide>
struct Transform;

template <>
struct Transform<2> {
  static constexpr int64_t kMostChannels = 2048;

  SPORELING_INLINE static void data(const auto& d, const auto& give) {
    give(0, d(0) - d(2));
    give(1, d(1) + d(2));
    give(2, d(2) - d(1));
    give(3, d(1) - d(3));
  }
  SPORELING_INLINE static void weights(HalfVector a, HalfVector b, HalfVector c, const auto& give) {
    give(0, a + a);
    give(1, a + c + b);
    give(2, a + c - b);
    give(3, c + c);
  }
  SPORELING_INLINE static void sums(const auto& m, const auto& give) {
    give(0, m(0) + m(1) + m(2));
    give(1, m(1) - m(2) - m(3));
  }
  SPORELING_INLINE static Integers divided(Integers sum) { return hn::ShiftRight<2>(sum); }
};

template <>
struct Transform<4> {
  static constexpr int64_t kMostChannels = 224;

  SPORELING_INLINE static void data(const auto& d, const auto& give) {
    const HalfVector even = d(4) - d(2);
    const HalfVector odd = d(3) - d(1);
    const HalfVector first = d(4) - hn::ShiftLeft<2>(d(2));
    const HalfVector second = d(3) - hn::ShiftLeft<2>(d(1));
    give(0, hn::ShiftLeft<2>(d(0) - d(2)) + even);
    give(1, first + second);
    give(2, first - second);
    give(3, even + odd + odd);
    give(4, even - odd - odd);
    give(5, d(5) - d(3) - hn::ShiftLeft<2>(odd));
  }
  /// Times 24, but the last times 6, so that it fits in 16 bits. `sums` makes up for that.
  SPORELING_INLINE static void weights(HalfVector a, HalfVector b, HalfVector c, const auto& give) {
    const HalfVector outer = a + hn::ShiftLeft<2>(c);
    give(0, a * hn::Set(HalfTag(), 6));
    give(1, (a + c + b) * hn::Set(HalfTag(), -4));
    give(2, (a + c - b) * hn::Set(HalfTag(), -4));
    give(3, outer + b + b);
    give(4, outer - b - b);
    give(5, c * hn::Set(HalfTag(), 6));
  }
  SPORELING_INLINE static void sums(const auto& m, const auto& give) {
    const Integers near[] = {m(1) + m(2), m(1) - m(2)};
    const Integers far[] = {m(3) + m(4), m(3) - m(4)};
    give(0, m(0) + near[0] + far[0]);
    give(1, near[1] + far[1] + far[1]);
    give(2, near[0] + hn::ShiftLeft<2>(far[0]));
    give(3, near[1] + hn::ShiftLeft<3>(far[1]) + hn::ShiftLeft<2>(m(5)));
  }
  SPORELING_INLINE static Integers divided(Integers sum) {
    constexpr int32_t kInverseOfNine = 0x38E38E39;
    return hn::ShiftRight<6>(sum * splat_integer(kInverseOfNine));
  }
};

/// The parts of the scratch. At each point, a pixel's `words` become twice as many: its even channels, and then its odd
/// ones.
struct Room {
  Room(int64_t tile_side, int64_t channels)
      : side(tile_side),
        points((side + 2) * (side + 2)),
        words(channels / 4),
        padded_words(parts_of(words, kLanes) * kLanes),
        tile_step(odd_pitch(points * 2 * padded_words)),
        tiles(lesser(greater(kMostTiles * 1024 / tile_step / 6, 9) * 6, kMostTiles)),
        width(lesser(greater(kWeightWords / (points * 2 * words * kLanes), 1) * kLanes, Finisher::kWidest)),
        sums_at(points * odd_pitch(2 * words * width)),
        data_at(sums_at + points * kSumStep) {}

  int64_t total() const { return data_at + tiles * tile_step; }

  int64_t side;
  int64_t points;
  int64_t words;
  int64_t padded_words;
  int64_t tile_step;
  int64_t tiles;
  int64_t width;  ///< The columns whose weights are transformed at a time.
  int64_t sums_at;
  int64_t data_at;
};

/// A tile that overhangs the image repeats its last pixels, which reach only the results that are dropped.
template <int kSide>
void transform_data(const ByteProduct& product, int64_t y, int64_t x, const Room& room, int32_t* to) {
  constexpr int kSize = kSide + 2;
  const PatchesOf<uint8_t>& a = product.a;
  const int64_t last_row = product.extent.rows / a.rows_per_line + 1;
  const int64_t padded = room.padded_words;
  const uint8_t* rows[kSize];
  int64_t columns[kSize];
  for (int64_t i = 0; i < kSize; ++i) {
    rows[i] = a.data + lesser(y + i, last_row) * a.line_step;
    columns[i] = lesser(x + i, a.rows_per_line + 1) * a.step;
  }
  for (int64_t word = 0, words = room.words; word < words; word += kLanes) {
    const Part lanes(words - word);
    HalfVector across[2][kSize][kSize];
    for (int i = 0; i < kSize; ++i) {
      SPORELING_UNROLL
      for (int half = 0; half < 2; ++half) {
        HalfVector pixels[kSize];
        SPORELING_UNROLL
        for (int j = 0; j < kSize; ++j)
          pixels[j] = as_halves(load_half(rows[i] + 4 * word + columns[j], half, lanes)) - hn::Set(HalfTag(), kShift);
        Transform<kSide>::data([&](int j) SPORELING_LAMBDA { return pixels[j]; },
                               [&](int j, HalfVector value) SPORELING_LAMBDA { across[half][j][i] = value; });
      }
    }
    for (int j = 0; j < kSize; ++j) {
      for (int half = 0; half < 2; ++half) {
        int32_t* const point = to + (2 * j + half) * padded + word;
        Transform<kSide>::data([&](int i) SPORELING_LAMBDA { return across[half][j][i]; },
                               [&](int i, HalfVector value)
                                   SPORELING_LAMBDA { store(as_words(value), point + padded * 2 * kSize * i); });
      }
    }
  }
}

/// Takes `width` of the columns of a panel, which has `words` rows at each tap.
template <int kSide>
void transform_weights(RowsOf<const int32_t> panel, int64_t words, int64_t width, int32_t* to) {
  constexpr int kSize = kSide + 2;
  const int64_t count = words * width;
  const int64_t step = odd_pitch(2 * count);
  for (int64_t word = 0, row = 0, column = 0; word < count; word += kLanes) {
    const int32_t* const from = panel[row] + column;
    if ((column += kLanes) == width) ++row, column = 0;
    for (int half = 0; half < 2; ++half) {
      const Integers shift = splat_integer(half == 0 ? 8 : 0);
      const auto tap = [&](int index) SPORELING_LAMBDA {
        return hn::ShiftRight<8>(as_halves(load(from + index * words * panel.step) << shift));
      };
      HalfVector across[kSize][3];
      SPORELING_UNROLL
      for (int i = 0; i < 3; ++i)
        Transform<kSide>::weights(tap(3 * i), tap(3 * i + 1), tap(3 * i + 2),
                                  [&](int j, HalfVector value) SPORELING_LAMBDA { across[j][i] = value; });
      for (int j = 0; j < kSize; ++j) {
        int32_t* const point = to + j * step + half * count + word;
        Transform<kSide>::weights(across[j][0], across[j][1], across[j][2],
                                  [&](int i, HalfVector value)
                                      SPORELING_LAMBDA { store(as_words(value), point + step * kSize * i); });
      }
    }
  }
}

/// Gives a line of sums for each of the tiles' rows.
template <int kSide>
void transform_sums(const int32_t* sums, int64_t tiles, int64_t pitch, const int32_t* starts, RowsOf<int32_t> lines) {
  constexpr int kSize = kSide + 2;
  for (int64_t tile = 0; tile < tiles; ++tile) {
    for (int64_t column = 0; column < pitch; column += kLanes) {
      const Integers start = load(starts + column);
      Integers across[kSide][kSize];
      for (int i = 0; i < kSize; ++i) {
        const int32_t* const row = sums + kSumStep * kSize * i + tile * pitch + column;
        Transform<kSide>::sums([&](int j) SPORELING_LAMBDA { return load(row + j * kSumStep); },
                               [&](int x, Integers value) SPORELING_LAMBDA { across[x][i] = value; });
      }
      for (int x = 0; x < kSide; ++x) {
        int32_t* const place = lines.data + (kSide * tile + x) * pitch + column;
        Transform<kSide>::sums([&](int i) SPORELING_LAMBDA { return across[x][i]; },
                               [&](int y, Integers value) SPORELING_LAMBDA {
                                 store(Transform<kSide>::divided(value) + start, place + y * lines.step);
                               });
      }
    }
  }
}

/// The tiles are counted along the image's lines.
void finish_tiles(const ByteProduct& product, const Finisher& finisher, int64_t side, Range tiles, int64_t pitch,
                  RowsOf<int32_t> lines) {
  const int64_t width = product.a.rows_per_line;
  const int64_t across = parts_of(width, side);
  for (int64_t tile = tiles.begin; tile < tiles.end;) {
    const int64_t x = tile % across * side;
    const int64_t count = lesser(tiles.end - tile, across - x / side);
    int64_t row = tile / across * side * width + x;
    for (int64_t line = 0; line < side && row < product.extent.rows; ++line, row += width)
      finisher.finish(lines[line] + side * (tile - tiles.begin) * pitch, {row, row + lesser(side * count, width - x)});
    tile += count;
  }
}

int64_t count_tiles(const ByteProduct& product, int64_t side) {
  return parts_of(product.a.rows_per_line, side) * parts_of(product.extent.rows / product.a.rows_per_line, side);
}

/// The weights' transform costs about as much as six tiles.
int64_t best_side(const ByteProduct& product) {
  const auto cost = [&](int64_t side) { return (side + 2) * (side + 2) * (count_tiles(product, side) + 6); };
  return product.a.step <= Transform<4>::kMostChannels && cost(4) < cost(2) ? 4 : 2;
}

}  // namespace

bool suits_byte_winograd(const ByteProduct& product) {
  const PatchesOf<uint8_t>& a = product.a;
  if (a.runs != 3 || a.run_length != 3 * a.step || a.step % 4 != 0) return false;
  return a.step >= kLeastChannels && a.step <= Transform<2>::kMostChannels && a.run_offsets[0] == 0 &&
         a.run_offsets[1] == a.line_step && a.run_offsets[2] == 2 * a.line_step && product.b.ones == nullptr &&
         product.extent.rows % a.rows_per_line == 0 && product.extent.rows > a.rows_per_line &&
         product.extent.rows >= 4 * kLeastTiles;
}

int64_t byte_winograd_scratch(int64_t depth) {
  const int64_t channels = depth / 9;
  if (depth % 36 != 0 || channels < kLeastChannels || channels > Transform<2>::kMostChannels) return 0;
  return greater(Room(2, channels).total(), channels <= Transform<4>::kMostChannels ? Room(4, channels).total() : 0);
}

void byte_winograd(const ByteProduct& product, const Requantization& requantization, void* scratch) {
  const Room room(best_side(product), product.a.step);
  const bool is_large = room.side == 4;
  auto* const weights = static_cast<int32_t*>(scratch);
  int32_t* const sums = weights + room.sums_at;
  const RowsOf<int32_t> data = {weights + room.data_at, room.tile_step};
  const Panels panels = {product.extent.columns, kLanes, kPanelWidth};
  const int64_t across = parts_of(product.a.rows_per_line, room.side);
  const int64_t tiles = count_tiles(product, room.side);
  const int64_t block_tiles = parts_of(parts_of(tiles, parts_of(tiles, room.tiles)), 6) * 6;
  constexpr int64_t kLineStep = 4 * kTilesAtOnce * Finisher::kWidest + kLineFloats;
  alignas(64) int32_t lines[4 * kLineStep];
  alignas(64) const int32_t zeros[Finisher::kWidest] = {};
  const uint8_t* rows[kMostTiles + kMostRows];
  for (int64_t first = 0; first < tiles; first += block_tiles) {
    const int64_t count = lesser(block_tiles, tiles - first);
    for (int64_t i = 0; i < count; ++i)
      (is_large ? transform_data<4> : transform_data<2>)(product, (first + i) / across * room.side,
                                                         (first + i) % across * room.side, room, data[i]);
    for (int64_t i = 0; i < count + kMostRows; ++i) rows[i] = reinterpret_cast<uint8_t*>(data[lesser(i, count - 1)]);
    for (int64_t column = 0, panel = 0; column < product.extent.columns;) {
      const Range whole = panels.columns_of({panel, panel + 1});
      const Range columns = {column, lesser(column + room.width, whole.end)};
      const int64_t pitch = parts_of(columns.size(), kLanes) * kLanes;
      const Finisher finisher(requantization, product.b, product.c, columns, kShift);
      const RowsOf<const int32_t> bytes = {product.b.words + whole.begin * 9 * room.words + column - whole.begin,
                                           panels.pitch(panel)};
      (is_large ? transform_weights<4> : transform_weights<2>)(bytes, room.words, pitch, weights);
      // Each part of a panel fetches its share of the next.
      const int32_t* const ahead = product.b.words + (column + bytes.step) * 9 * room.words;
      column = columns.end;
      if (column == whole.end) ++panel;
      int64_t offsets[2];
      const PatchesOf<uint8_t> a = {.run_length = 4 * room.words, .runs = 2, .run_offsets = offsets};
      ByteStrip strip = {a, rows, weights, zeros, sums, ahead};
      strip.ahead_end = ahead + 9 * room.words * pitch;
      strip.ahead_step = pitch / 8;
      for (int64_t top = 0; top < count; top += kTilesAtOnce) {
        const Range some = {first + top, first + lesser(top + kTilesAtOnce, count)};
        for (int64_t point = 0; point < room.points; ++point) {
          offsets[0] = 8 * point * room.padded_words;
          offsets[1] = offsets[0] + 4 * room.padded_words;
          strip.rows = rows + top;
          strip.b = weights + point * odd_pitch(2 * room.words * pitch);
          strip.sums = sums + point * kSumStep;
          multiply_strip<Halves>(strip, some.size(), pitch / kLanes);
        }
        (is_large ? transform_sums<4> : transform_sums<2>)(sums, some.size(), pitch, finisher.starts(),
                                                           {lines, kLineStep});
        finish_tiles(product, finisher, room.side, some, pitch, {lines, kLineStep});
      }
    }
  }
}

}  // namespace sporeling::kernels::SPORELING_ISA
#endif
