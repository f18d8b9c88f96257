#include "kernels/simd/entry_points.h"
#include "kernels/simd/narrow.h"
#include "kernels/simd/tile.h"

namespace sporeling::kernels::SPORELING_ISA {
namespace {

/// A block of a, a block of one panel and the next, which is on its way, share the second-level cache.
constexpr int64_t kBlockRows = 256;
constexpr int64_t kBlockDepth = 384;
static_assert(kBlockDepth >= Product::kUnbrokenDepth && kBlockDepth * (kPanelWidth + kLanes) <= kNarrowScratch);

constexpr int64_t kNoOffset = 0;

/// The size of the equal parts, none above `limit`, that `whole` divides into.
int64_t even_part(int64_t whole, int64_t limit) {
  return whole <= limit ? whole : parts_of(whole, parts_of(whole, limit));
}

/// Multiplies the runs of `strip.a`, which start `done` into the whole depth, by every panel. All that is not zero lies
/// in `live`.
void multiply_block(const Product& product, Strip strip, int64_t row, int64_t done, Range live,
                    const Expansion* expansion) {
  const Panels panels = {product.extent.columns, kLanes, kPanelWidth};
  const int64_t depth = product.a.runs * product.a.run_length;
  const int64_t block_depth = strip.a.runs * strip.a.run_length;
  const bool is_last = done + block_depth == live.end;
  const auto block_of = [&](int64_t panel, int64_t k) {
    return product.b + panel * kPanelWidth * depth + k * panels.pitch(panel);
  };

  strip.resumes = product.accumulates || done > live.begin;
  for (int64_t panel = 0; panel < panels.count(); ++panel) {
    const Range columns = panels.columns_of({panel, panel + 1});
    const Epilogue epilogue = product.epilogue.at(row, columns.begin);
    strip.b = block_of(panel, done);
    strip.c = {product.c[row] + columns.begin, product.c.step};
    strip.extent.columns = columns.size();
    strip.finish = is_last ? &epilogue : nullptr;
    strip.ahead_floats = block_depth * kPanelWidth;
    if (expansion != nullptr) {
      const int64_t pitch = panels.pitch(panel);
      for (int64_t column = 0; column < pitch; column += kLanes) {
        expand(expansion->narrow, product.b + (columns.begin + column) * expansion->narrow.words(),
               {done, done + block_depth}, {expansion->scratch + column, pitch});
      }
      strip.b = strip.ahead = expansion->scratch;
      strip.ahead_floats = 0;
    } else if (panel + 1 < panels.count()) {
      strip.ahead = block_of(panel + 1, done);
      strip.ahead_floats = block_depth * panels.pitch(panel + 1);
    } else if (!is_last) {
      strip.ahead = block_of(0, done + block_depth);
    } else {
      // Weights lie in the order of their use, so what follows is likely the next layer's.
      const bool has_more_rows = row + strip.extent.rows < product.extent.rows;
      strip.ahead = has_more_rows ? product.b : product.b + panels.padded_columns() * depth;
    }
    multiply_strip(strip);
  }
}

}  // namespace

void multiply(const Product& product) { multiply_blocks(product, false); }

void multiply_narrow(const Product& product, const Narrow& narrow, float* scratch) {
  const Expansion expansion = {narrow, scratch};
  multiply_blocks(product, false, &expansion);
}

void multiply_blocks(const Product& product, bool has_pairs, const Expansion* expansion) {
  const Patches& a = product.a;
  const int64_t* offsets = a.run_offsets != nullptr ? a.run_offsets : &kNoOffset;
  const int64_t block_rows = even_part(product.extent.rows, kBlockRows);
  const int64_t block_length = even_part(a.run_length, kBlockDepth);
  const int64_t block_runs = a.zero_runs != 0 ? 1 : even_part(a.runs, greater(kBlockDepth / a.run_length, 1));
  Range runs = {0, a.runs};
  while (a.is_zero(runs.begin)) ++runs.begin;
  while (a.is_zero(runs.end - 1)) --runs.end;
  const Range live = {runs.begin * a.run_length, runs.end * a.run_length};

  Strip strip = {.a = a, .has_pairs = has_pairs};
  for (int64_t row = 0; row < product.extent.rows; row += block_rows) {
    strip.place_in_line = row % a.rows_per_line;
    strip.extent.rows = lesser(block_rows, product.extent.rows - row);
    const float* first = a.data + row / a.rows_per_line * a.line_step + strip.place_in_line * a.step;
    for (int64_t run = 0; run < a.runs; run += block_runs) {
      if (a.is_zero(run)) continue;
      for (int64_t k = 0; k < a.run_length; k += block_length) {
        strip.a.data = first + k;
        strip.a.run_offsets = offsets + run;
        strip.a.runs = lesser(block_runs, a.runs - run);
        strip.a.run_length = lesser(block_length, a.run_length - k);
        multiply_block(product, strip, row, run * a.run_length + k, live, expansion);
      }
    }
  }
}

}  // namespace sporeling::kernels::SPORELING_ISA
