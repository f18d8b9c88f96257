#include "kernels/simd/byte_winograd.h"

#include "kernels/simd/byte_tile.h"
#include "kernels/simd/finisher.h"

#if SPORELING_HAS_AVX2
namespace sporeling::kernels::SPORELING_ISA {
namespace {

constexpr int64_t kPoints = 16;
constexpr int64_t kLeastChannels = 16;
/// The weights' transform is doubled along each axis to stay whole, and four times any sum must fit in 32 bits.
constexpr int64_t kMostChannels = 1024;
constexpr int64_t kLeastTiles = 12;
constexpr int64_t kMostTiles = 96;
constexpr int64_t kTilesAtOnce = 12;

using HalfVector = hn::Vec<HalfTag>;

SPORELING_INLINE HalfVector as_halves(Integers words) { return hn::BitCast(HalfTag(), words); }
SPORELING_INLINE Integers as_words(HalfVector halves) { return hn::BitCast(IntegerTag(), halves); }

/// The sizes of the scratch's three parts. At each point, a pixel's `words` become twice as many: its even channels,
/// and then its odd ones.
struct Room {
  explicit Room(int64_t channels)
      : words(channels / 4),
        padded_words(parts_of(words, kLanes) * kLanes),
        tiles(lesser(greater(kMostTiles * 128 / channels / 6, 9) * 6, kMostTiles)),
        tile_step(odd_pitch(kPoints * 2 * padded_words)),
        weights(kPoints * 2 * words * Finisher::kWidest) {}

  int64_t total() const { return weights + kSums + tiles * tile_step; }

  static constexpr int64_t kSumStep = (kTilesAtOnce + kMostRows) * Finisher::kWidest + kLineFloats;
  static constexpr int64_t kSums = kPoints * kSumStep;
  int64_t words;
  int64_t padded_words;
  int64_t tiles;
  int64_t tile_step;
  int64_t weights;
};

/// A tile that overhangs the image repeats its last pixels, which reach only the results that are dropped.
void transform_data(const ByteProduct& product, int64_t y, int64_t x, const Room& room, int32_t* to) {
  const PatchesOf<uint8_t>& a = product.a;
  const int64_t words = room.words;
  const int64_t padded = room.padded_words;
  const int64_t last_row = lesser(3, product.extent.rows / a.rows_per_line + 1 - y) * a.line_step;
  const int64_t last_column = lesser(3, a.rows_per_line + 1 - x) * a.step;
  const int64_t rows[] = {0, a.line_step, 2 * a.line_step, last_row};
  const int64_t columns[] = {0, a.step, 2 * a.step, last_column};
  const uint8_t* const corner = a.data + y * a.line_step + x * a.step;
  for (int64_t word = 0; word < words; word += kLanes) {
    const Part lanes(words - word);
    for (int half = 0; half < 2; ++half) {
      HalfVector across[4][4];
      SPORELING_UNROLL
      for (int i = 0; i < 4; ++i) {
        HalfVector d[4];
        SPORELING_UNROLL
        for (int j = 0; j < 4; ++j) d[j] = as_halves(load_half(corner + rows[i] + columns[j] + 4 * word, half, lanes));
        across[i][0] = d[0] - d[2];
        across[i][1] = d[1] + d[2];
        across[i][2] = d[2] - d[1];
        across[i][3] = d[1] - d[3];
      }
      int32_t* const point = to + half * padded + word;
      SPORELING_UNROLL
      for (int j = 0; j < 4; ++j) {
        const HalfVector down[] = {across[0][j] - across[2][j], across[1][j] + across[2][j],
                                   across[2][j] - across[1][j], across[1][j] - across[3][j]};
        SPORELING_UNROLL
        for (int i = 0; i < 4; ++i) store(as_words(down[i]), point + 2 * padded * (4 * i + j));
      }
    }
  }
}

SPORELING_INLINE void transform_taps(HalfVector a, HalfVector b, HalfVector c, HalfVector (&to)[4]) {
  to[0] = a + a;
  to[1] = a + c + b;
  to[2] = a + c - b;
  to[3] = c + c;
}

/// `count` is the words of the panel at one tap.
void transform_weights(const int32_t* from, int64_t count, int32_t* to) {
  for (int64_t half = 0; half < 2; ++half) {
    const Integers shift = splat_integer(half == 0 ? 8 : 0);
    for (int64_t word = 0; word < count; word += kLanes) {
      const auto tap = [&](int index) SPORELING_LAMBDA {
        return hn::ShiftRight<8>(as_halves(load(from + index * count + word) << shift));
      };
      HalfVector across[3][4];
      SPORELING_UNROLL
      for (int i = 0; i < 3; ++i) transform_taps(tap(3 * i), tap(3 * i + 1), tap(3 * i + 2), across[i]);
      SPORELING_UNROLL
      for (int j = 0; j < 4; ++j) {
        HalfVector down[4];
        transform_taps(across[0][j], across[1][j], across[2][j], down);
        SPORELING_UNROLL
        for (int i = 0; i < 4; ++i) store(as_words(down[i]), to + (2 * (4 * i + j) + half) * count + word);
      }
    }
  }
}

/// Gives two lines of two pixels for each tile.
void transform_sums(const int32_t* sums, int64_t tiles, int64_t pitch, const int32_t* starts, RowsOf<int32_t> lines) {
  for (int64_t tile = 0; tile < tiles; ++tile) {
    for (int64_t column = 0; column < pitch; column += kLanes) {
      Integers across[2][4];
      SPORELING_UNROLL
      for (int i = 0; i < 4; ++i) {
        const auto m = [&](int j) SPORELING_LAMBDA {
          return load(sums + (4 * i + j) * Room::kSumStep + tile * pitch + column);
        };
        across[0][i] = m(0) + m(1) + m(2);
        across[1][i] = m(1) - m(2) - m(3);
      }
      SPORELING_UNROLL
      for (int x = 0; x < 2; ++x) {
        const Integers(&m)[4] = across[x];
        const int64_t place = (2 * tile + x) * pitch + column;
        store(hn::ShiftRight<2>(m[0] + m[1] + m[2]) + load(starts + column), lines[0] + place);
        store(hn::ShiftRight<2>(m[1] - m[2] - m[3]) + load(starts + column), lines[1] + place);
      }
    }
  }
}

/// The tiles are counted along the image's lines.
void finish_tiles(const ByteProduct& product, const Finisher& finisher, Range tiles, int64_t pitch,
                  const int32_t* sums) {
  const int64_t width = product.a.rows_per_line;
  const int64_t across = parts_of(width, 2);
  alignas(64) int32_t lines[2][2 * kTilesAtOnce * Finisher::kWidest];
  transform_sums(sums, tiles.size(), pitch, finisher.starts(), {lines[0], sizeof lines[0] / sizeof(int32_t)});
  for (int64_t tile = tiles.begin; tile < tiles.end;) {
    const int64_t x = 2 * (tile % across);
    const int64_t count = lesser(tiles.end - tile, across - x / 2);
    for (int64_t line = 0, row = 2 * (tile / across) * width + x; line < 2 && row < product.extent.rows;
         ++line, row += width)
      finisher.finish(lines[line] + 2 * (tile - tiles.begin) * pitch, {row, row + lesser(2 * count, width - x)});
    tile += count;
  }
}

}  // namespace

bool suits_byte_winograd(const ByteProduct& product) {
  const PatchesOf<uint8_t>& a = product.a;
  if (a.runs != 3 || a.run_length != 3 * a.step || a.step < kLeastChannels || a.step > kMostChannels || a.step % 4 != 0)
    return false;
  return a.run_offsets[0] == 0 && a.run_offsets[1] == a.line_step && a.run_offsets[2] == 2 * a.line_step &&
         product.b.ones == nullptr && product.extent.rows % a.rows_per_line == 0 &&
         product.extent.rows > a.rows_per_line && product.extent.rows >= 4 * kLeastTiles;
}

int64_t byte_winograd_scratch(int64_t depth) {
  return depth % 36 == 0 && depth >= 9 * kLeastChannels && depth <= 9 * kMostChannels ? Room(depth / 9).total() : 0;
}

void byte_winograd(const ByteProduct& product, const Requantization& requantization, void* scratch) {
  const Room room(product.a.step);
  auto* const weights = static_cast<int32_t*>(scratch);
  int32_t* const sums = weights + room.weights;
  const RowsOf<int32_t> data = {sums + Room::kSums, room.tile_step};
  const Panels panels = {product.extent.columns, kLanes, kPanelWidth};
  const int64_t across = parts_of(product.a.rows_per_line, 2);
  const int64_t tiles = across * parts_of(product.extent.rows / product.a.rows_per_line, 2);
  const int64_t block_tiles = parts_of(parts_of(tiles, parts_of(tiles, room.tiles)), 6) * 6;
  alignas(64) const int32_t zeros[Finisher::kWidest] = {};
  const uint8_t* rows[kMostTiles + kMostRows];
  for (int64_t first = 0; first < tiles; first += block_tiles) {
    const int64_t count = lesser(block_tiles, tiles - first);
    for (int64_t i = 0; i < count; ++i)
      transform_data(product, 2 * ((first + i) / across), 2 * ((first + i) % across), room, data[i]);
    for (int64_t i = 0; i < count + kMostRows; ++i) rows[i] = reinterpret_cast<uint8_t*>(data[lesser(i, count - 1)]);
    for (int64_t panel = 0; panel < panels.count(); ++panel) {
      const Range columns = panels.columns_of({panel, panel + 1});
      const int64_t pitch = panels.pitch(panel);
      const Finisher finisher(requantization, product.b, product.c, columns, 0);
      const int32_t* const bytes = product.b.words + columns.begin * 9 * room.words;
      transform_weights(bytes, room.words * pitch, weights);
      int64_t offsets[2];
      const PatchesOf<uint8_t> a = {.run_length = 4 * room.words, .runs = 2, .run_offsets = offsets};
      ByteStrip strip = {a, rows, weights, zeros, sums, bytes + 9 * room.words * pitch};
      strip.ahead_end = strip.ahead + 9 * room.words * kPanelWidth;
      strip.ahead_step = 2;
      for (int64_t top = 0; top < count; top += kTilesAtOnce) {
        const Range some = {first + top, first + lesser(top + kTilesAtOnce, count)};
        for (int64_t point = 0; point < kPoints; ++point) {
          offsets[0] = 8 * point * room.padded_words;
          offsets[1] = offsets[0] + 4 * room.padded_words;
          strip.rows = rows + top;
          strip.b = weights + point * 2 * room.words * pitch;
          strip.sums = sums + point * Room::kSumStep;
          multiply_strip<Halves>(strip, some.size(), pitch / kLanes);
        }
        finish_tiles(product, finisher, some, pitch, sums);
      }
    }
  }
}

}  // namespace sporeling::kernels::SPORELING_ISA
#endif
