#include "kernels/simd/narrow.h"

#include "kernels/simd/bytes.h"
#include "kernels/simd/entry_points.h"

namespace sporeling::kernels::SPORELING_ISA {
namespace {

/// How far ahead the weights are fetched, in words.
constexpr int64_t kLookAhead = 1024;

/// The parts of one vector of columns.
class Columns {
 public:
  SPORELING_INLINE Columns(const Narrow& narrow, const float* first)
      : words(reinterpret_cast<const int32_t*>(first)),
        scales_(first + narrow.word_rows() * kLanes),
        zero_points_(reinterpret_cast<const uint8_t*>(scales_ + narrow.blocks() * kLanes)) {}

  SPORELING_INLINE Vector scale(int64_t block) const { return load(scales_ + block * kLanes); }
  SPORELING_INLINE Vector zero_point(int64_t block) const {
    return to_floats(WholeBytes::widen(zero_points_ + block * kLanes));
  }

  const int32_t* words;

 private:
  const float* scales_;
  const uint8_t* zero_points_;
};

/// Field `place` of each word, times `2^(kBits * place)` unless it is the last. That takes one instruction.
template <int kBits>
SPORELING_INLINE Vector field_in_place(Integers words, int place) {
  if (place + 1 < 32 / kBits) return to_floats(words & splat_integer(((1 << kBits) - 1) << kBits * place));
  return to_floats(
      hn::BitCast(IntegerTag(), hn::ShiftRight<32 - kBits>(hn::BitCast(hn::RebindToUnsigned<Tag>(), words))));
}

/// What undoes that factor.
template <int kBits>
SPORELING_INLINE float place_value(int place) {
  return place + 1 < 32 / kBits ? 1.0F / static_cast<float>(1 << kBits * place) : 1;
}

template <int kBits>
void expand_fields(const Narrow& narrow, Columns columns, Range rows, Rows floats) {
  constexpr int kFields = 32 / kBits;
  for (int64_t block = rows.begin / narrow.block; block * narrow.block < rows.end; ++block) {
    const Vector scale = columns.scale(block);
    const Vector zero_point = columns.zero_point(block);
    const int64_t end = lesser((block + 1) * narrow.block, rows.end);
    for (int64_t row = greater(block * narrow.block, rows.begin); row < end;) {
      const int32_t* at = columns.words + row / kFields * kLanes;
      __builtin_prefetch(at + kLookAhead, 0, 2);
      const Integers words = load(at);
      if (row % kFields == 0 && row + kFields <= end) {
        SPORELING_UNROLL
        for (int place = 0; place < kFields; ++place, ++row) {
          store(hn::MulSub(field_in_place<kBits>(words, place), splat(place_value<kBits>(place)), zero_point) * scale,
                floats[row - rows.begin]);
        }
      } else {
        const Integers field =
            hn::ShiftRightSame(words, static_cast<int>(row % kFields) * kBits) & splat_integer((1 << kBits) - 1);
        store((to_floats(field) - zero_point) * scale, floats[row++ - rows.begin]);
      }
    }
  }
}

template <int kBits>
void multiply_row(const Product& product, const Narrow& narrow, float* scratch) {
  constexpr int kFields = 32 / kBits;
  const int64_t block_words = parts_of(narrow.block, kFields);
  const int64_t blocks = narrow.blocks();
  // The row over its place values, and each block's total, which the zero point multiplies.
  float* const factors = scratch;
  float* const totals = scratch + narrow.word_rows() * kFields;
  for (int64_t k = 0; k < narrow.word_rows() * kFields; ++k)
    factors[k] = k < narrow.depth ? product.a.data[k] * place_value<kBits>(k % kFields) : 0;
  reduce_rows(ReduceKind::kSum, {product.a.data, narrow.block}, {totals, 1}, {blocks, narrow.block});

  for_each_vector(product.extent.columns, [&](int64_t column, const auto& lanes) SPORELING_LAMBDA {
    const Columns columns(narrow, product.b + column * narrow.words());
    const int32_t* word = columns.words;
    const float* factor = factors;
    Vector total = zero();
    for (int64_t block = 0; block < blocks; ++block) {
      Vector sums[4] = {zero(), zero(), zero(), zero()};
      for (int64_t i = 0; i < block_words; ++i, word += kLanes, factor += kFields) {
        __builtin_prefetch(word + kLookAhead, 0, 2);
        const Integers words = load(word);
        SPORELING_UNROLL
        for (int place = 0; place < kFields; ++place)
          sums[place % 4] = hn::MulAdd(field_in_place<kBits>(words, place), splat(factor[place]), sums[place % 4]);
      }
      const Vector sum =
          hn::NegMulAdd(columns.zero_point(block), splat(totals[block]), (sums[0] + sums[1]) + (sums[2] + sums[3]));
      total = hn::MulAdd(sum, columns.scale(block), total);
    }
    if (product.epilogue.scale != nullptr) total *= load(product.epilogue.scale + column);
    if (product.epilogue.bias != nullptr) total += load(product.epilogue.bias + column);
    if (product.epilogue.residual.data != nullptr) total += lanes.load(product.epilogue.residual.data + column);
    lanes.store(total, product.c.data + column);
  });
  activate(product.epilogue.activation, product.c, product.extent);
}

}  // namespace

void expand(const Narrow& narrow, const float* words, Range rows, Rows floats) {
  (narrow.bits == 4 ? expand_fields<4> : expand_fields<8>)(narrow, {narrow, words}, rows, floats);
}

void multiply_narrow_row(const Product& product, const Narrow& narrow, float* scratch) {
  (narrow.bits == 4 ? multiply_row<4> : multiply_row<8>)(product, narrow, scratch);
}

}  // namespace sporeling::kernels::SPORELING_ISA
