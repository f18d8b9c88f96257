#include "kernels/kernels.h"
#include "kernels/simd/tile.h"

#if SPORELING_HAS_AVX512

namespace sporeling::kernels::SPORELING_ISA {
namespace {

/// The rows of the left side that are rounded at once.
constexpr int64_t kBlockRows = 256;

SPORELING_INLINE __m256i to_bfloat16(Vector floats) {
  __m256i halves;
  asm("vcvtneps2bf16 %1, %0" : "=v"(halves) : "v"(floats.raw));
  return halves;
}

/// With room for the zeros that a last vector writes past a row's end.
int64_t row_step(int64_t depth) { return parts_of(depth + kLanes, 2 * kLineFloats) * kLineFloats; }

int64_t scratch_floats(int64_t depth) { return kBlockRows * row_step(depth); }

void pair_rows(const float* panel, int64_t depth, int64_t pitch, float* paired) {
  const auto widened = [&](int64_t row, int64_t column) {
    const Vector floats = row < depth ? load(panel + row * pitch + column) : zero();
    return hn::PromoteTo(hn::RebindToUnsigned<Tag>(), hn::Vec256<uint16_t>{to_bfloat16(floats)});
  };
  for (int64_t row = 0; row < depth; row += 2) {
    for (int64_t column = 0; column < pitch; column += kLanes, paired += kLanes) {
      store(hn::BitCast(Tag(), widened(row, column) | hn::ShiftLeft<16>(widened(row + 1, column))), paired);
    }
  }
}

void round_row(const Patches& a, const float* row, float* rounded) {
  auto* to = reinterpret_cast<char*>(rounded);
  for (int64_t run = 0; run < a.runs; ++run, to += 2 * a.run_length) {
    if (a.is_zero(run)) {
      __builtin_memset(to, 0, 2 * a.run_length + 2);
      continue;
    }
    const float* from = a.run_offsets != nullptr ? row + a.run_offsets[run] : row;
    for_each_vector(a.run_length, [&](int64_t k, const auto& lanes) SPORELING_LAMBDA {
      _mm256_storeu_si256(reinterpret_cast<__m256i*>(to + 2 * k), to_bfloat16(lanes.load(from + k)));
    });
  }
}

void multiply_reduced(const Product& product, float* scratch) {
  const Patches& a = product.a;
  const int64_t depth = a.runs * a.run_length;
  const int64_t step = row_step(depth);
  const int64_t block_rows = parts_of(product.extent.rows, parts_of(product.extent.rows, kBlockRows));
  const float* line = a.data;
  int64_t place_in_line = 0;
  for (int64_t first = 0; first < product.extent.rows; first += block_rows) {
    const int64_t rows = lesser(block_rows, product.extent.rows - first);
    for (int64_t row = 0; row < rows; ++row) {
      round_row(a, line + place_in_line * a.step, scratch + row * step);
      if (++place_in_line < a.rows_per_line) continue;
      line += a.line_step;
      place_in_line = 0;
    }
    multiply_blocks({.a = {scratch, step, parts_of(depth, 2)},
                     .b = product.b,
                     .c = {product.c[first], product.c.step},
                     .extent = {rows, product.extent.columns},
                     .epilogue = product.epilogue.at(first, 0)},
                    true);
  }
}

}  // namespace

extern const ReducedKernels kReducedKernels;
constinit const ReducedKernels kReducedKernels = {pair_rows, multiply_reduced, scratch_floats};

}  // namespace sporeling::kernels::SPORELING_ISA

#endif
