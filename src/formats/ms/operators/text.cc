#include "formats/layers.h"
#include "formats/ms/operator_table.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/lists.h"
#include "ir/ops/sentences.h"
#include "ir/ops/strings.h"
#include "ir/ops/tables.h"

namespace sporeling::ms {
namespace {

ValueId tidy(Call& call) { return call.emit(TidySentences{}, {call.input(0)}); }

ValueId skip_grams(Call& call) {
  const Options& options = call.options();
  return call.emit(
      SkipGrams{options.integer("ngram_size"), options.integer("max_skip_size"), options.flag("include_all_grams")},
      {call.input(0)});
}

/// Gives each n-gram's number and its count of words, or zeros for the marks of a sentence's ends. With no n-grams
/// there is still one of each.
ValueId extract_features(Call& call) {
  constexpr double kFeatures = 1000000;
  const ValueId grams = call.flat(call.input(0));
  const Tensor marks = Tensor::of_strings({3}, {"<S>", "<E>", "<S> <E>"});
  const ValueId counts = call.less(call.integer(marks.count() - 1), call.emit(Find(marks), {grams}));
  const ValueId prints = call.emit(Fingerprint{}, {grams});
  const ValueId parts = call.emit(Item{1, {DType::kI64, {kDynamic}}}, {call.emit(SplitStrings{" "}, {grams})});
  const auto result = [&](ValueId x, DType dtype) {
    const ValueId kept = call.mul(call.cast(x, dtype), call.cast(counts, dtype));
    return call.fitted(kept, 0, call.max(call.shape_of(grams), call.integer(1)));
  };
  call.set_output(1, result(parts, DType::kF32));
  return result(call.binary(BinaryKind::kMod, prints, call.scalar_like(prints, kFeatures)), DType::kI32);
}

/// The place of each element of the first input among the keys of the second, or their count.
ValueId find_keys(const Call& call) {
  call.known(call.input(1));
  return call.emit(Find(call.elements(call.flat(call.input(1)))), {call.flat(call.input(0))});
}

ValueId look_up(Call& call) {
  const ValueId places = find_keys(call);
  const ValueId count = call.extent(call.input(1, 1), 0);
  call.set_output(1, call.cast(call.less(places, count), DType::kU8));
  return call.gather(call.fitted(call.input(2), 0, call.shifted(count, 1)), places);
}

/// Each key that is found votes for its row of labels. Gives the heaviest labels, and -1 for too light a weight.
ValueId predict(Call& call) {
  const ValueId places = find_keys(call);
  const ValueId rows = call.gather(places, call.true_positions(call.less(places, call.extent(call.input(2, 2), 0))));
  const ValueId labels = call.flat(call.gather(call.input(2), rows));
  const ValueId votes = call.flat(call.gather(call.input(3), rows));
  const Distinct distinct = distinct_rows(call, call.unsqueeze(labels, {1}), false);
  const ValueId shares = call.div(votes, call.cast(call.shape_of(places), call.dtype(votes)));
  const ValueId count = call.shape_of(distinct.counts);
  const Ranking ranking =
      top_elements(call, reduce_segments(call, ReduceKind::kSum, shares, distinct.inverse, count), 0, count, true);
  const ValueId is_light = call.less(ranking.values, call.scalar_like(votes, call.options().real("weight_threshold")));
  const auto result = [&](ValueId x, double none) {
    return call.fitted(call.select(is_light, call.scalar_like(x, none), x), 0,
                       call.integers({call.options().integer("output_num")}), none);
  };
  call.set_output(1, result(ranking.values, 0));
  return result(call.gather(call.gather(labels, distinct.first_positions), ranking.positions), -1);
}

/// Each seed gives a bit: the sign of the weighted sum of its fingerprints with every feature.
ValueId project(Call& call) {
  const auto bits_of = [&](ValueId x) { return call.cast(call.emit(Reinterpret{DType::kU32}, {x}), DType::kU64); };
  const ValueId seeds = call.input(0, 2);
  const ValueId keys =
      call.add(call.unsqueeze(bits_of(seeds), {2}), call.scaled(bits_of(call.flat(call.input(1))), 0x1p32));
  ValueId scores = call.cast(call.emit(Reinterpret{DType::kI64}, {call.emit(Fingerprint{}, {keys})}), DType::kF64);
  if (call.has_input(2)) scores = call.mul(scores, call.cast(call.flat(call.input(2)), DType::kF64));
  const ValueId sums = call.squeeze(call.reduce(ReduceKind::kSum, scores, {2}), {2});
  const ValueId bits = call.cast(call.less(call.scalar_like(sums, 0), sums), DType::kI64);
  const int64_t type = call.options().integer("type");
  require(type == 1 || type == 2, "its type is number ", type);
  if (type == 2) return call.as_indices(call.flat(bits));
  // A row's bits follow its own number.
  const ValueId digits = call.concatenate({call.unsqueeze(call.iota(call.extent(seeds, 0)), {1}), bits}, 1);
  const ValueId shifted =
      call.binary(BinaryKind::kShiftLeft, digits, call.reversed(call.iota(call.extent(digits, 1)), 0));
  return call.as_indices(call.flat(call.reduce(ReduceKind::kSum, shifted, {1})));
}

constexpr Operator kOperators[] = {
    {"CustomExtractFeatures", extract_features, "", Trait::kNone, 2},
    {"CustomNormalize", tidy},
    {"CustomPredict", predict, "output_num:l weight_threshold:f", Trait::kNone, 2},
    {"HashtableLookup", look_up, "", Trait::kNone, 2},
    {"LshProjection", project, "type:b"},
    {"SkipGram", skip_grams, "include_all_grams:b max_skip_size:l ngram_size:l"},
};

}  // namespace

std::span<const Operator> text_operators() { return kOperators; }

}  // namespace sporeling::ms
