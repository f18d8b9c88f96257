#include "ir/ops/strings.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "formats/onnx/operator_table.h"
#include "ir/elements.h"
#include "ir/ops/lists.h"
#include "ir/ops/tables.h"

namespace sporeling::onnx {
namespace {

ValueId join_strings(Call& call) { return call.emit(JoinStrings{}, {call.input(0), call.input(1)}); }

ValueId split_strings(Call& call) {
  const int64_t most = call.attributes().integer("maxsplit", -1);
  const SplitStrings split{std::string(call.attributes().text("delimiter", "")), most < 0 ? INT64_MAX : most};
  const ValueId results = call.emit(split, {call.input(0)});
  const int rank = call.rank(call.input(0));
  call.set_output(1, call.emit(Item{1, {DType::kI64, Dims::filled(rank, kDynamic)}}, {results}));
  return call.emit(Item{0, {DType::kString, Dims::filled(rank + 1, kDynamic)}}, {results});
}

std::optional<ChangeCase> case_change_of(const FileNode& node) {
  const std::string_view locale = node.attributes.text("locale", "");
  require_support(locale.empty() || locale.starts_with("en") || locale.starts_with("C"), "the locale '", locale,
                  "' is not supported");
  return choose<std::optional<ChangeCase>>(
      node.attributes, "case_change_action",
      {{"NONE", std::nullopt}, {"LOWER", ChangeCase{false}}, {"UPPER", ChangeCase{true}}});
}

/// If every word is a stop word, one empty string is left.
ValueId normalize_strings(Call& call) {
  ValueId words = call.flat(call.input(0));
  if (call.attributes().has("stopwords")) {
    const bool folds_case = !call.attributes().flag("is_case_sensitive");
    const Value given = call.builder()[call.strings_attribute("stopwords")].value->tensor();
    const Find find((folds_case ? ChangeCase{}.compute({&given, 1}) : given).tensor());
    const ValueId is_kept =
        call.equal(call.emit(find, {folds_case ? call.emit(ChangeCase{}, {words}) : words}), call.integer(find.count));
    const ValueId is_empty = call.negated(call.reduce(ReduceKind::kMax, is_kept, {0}));
    words = call.gather(call.join({words, call.strings(std::array{std::string_view()})}),
                        call.true_positions(call.join({is_kept, is_empty})));
  }
  if (const std::optional<ChangeCase> change = case_change_of(call.node())) words = call.emit(*change, {words});
  return call.rank(call.input(0)) == 2 ? call.unsqueeze(words, {0}) : words;
}

/// `tokens` is the pool, with a number for each token.
CountGrams read_grams(const Attributes& attributes, const std::vector<int64_t>& tokens) {
  CountGrams grams{.column_of = {-1}, .most_skipped = attributes.integer("max_skip_count")};
  std::vector<int64_t> starts = attributes.integers("ngram_counts");
  starts.push_back(std::ssize(tokens));
  require(starts[0] >= 0 && std::is_sorted(starts.begin(), starts.end()), "its ngram_counts do not suit its pool");
  const std::vector<int64_t> columns = attributes.integers("ngram_indexes");
  for (const int64_t column : columns) {
    require(column >= 0 && column < INT32_MAX, "its ngram_indexes hold ", column);
    grams.columns = std::max(grams.columns, column + 1);
  }
  auto column = columns.begin();
  for (int64_t length = 1; length < std::ssize(starts); ++length) {
    for (int64_t at = starts[length - 1]; at + length <= starts[length]; at += length, ++column) {
      require(column != columns.end(), "it has fewer ngram_indexes than n-grams");
      if (length < attributes.integer("min_gram_length") || length > attributes.integer("max_gram_length")) continue;
      int64_t state = 0;
      for (int64_t i = at; i < at + length; ++i) {
        const auto [step, is_new] = grams.steps.try_emplace({state, tokens[i]}, std::ssize(grams.column_of));
        if (is_new) grams.column_of.push_back(-1);
        state = step->second;
      }
      grams.column_of[state] = *column;
    }
  }
  return grams;
}

struct Weighting {
  bool counts;
  bool weighs;
};

Weighting weighting_of(const FileNode& node) {
  return choose<Weighting>(node.attributes, "mode",
                           {{"TF", {true, false}}, {"IDF", {false, true}}, {"TFIDF", {true, true}}});
}

ValueId tf_idf(Call& call) {
  const Attributes& attributes = call.attributes();
  const ValueId pool = attributes.has("pool_strings") ? call.strings_attribute("pool_strings")
                                                      : call.builder().integers(attributes.integers("pool_int64s"));
  const Tensor keys = call.builder()[pool].value->tensor();
  const Op find = Find(keys);
  const bool is_row = call.rank(call.input(0)) == 1;
  const ValueId x = is_row ? call.unsqueeze(call.input(0), {0}) : call.input(0);
  const ValueId tokens = call.emit(find, {is_integer(call.dtype(x)) ? call.cast(x, DType::kI64) : x});
  ValueId y = call.emit(read_grams(attributes, load_all<int64_t>(result_of(find, {&keys, 1}))), {tokens});
  const Weighting weighting = weighting_of(call.node());
  if (!weighting.counts) y = call.min(y, call.scalar_like(y, 1));
  if (weighting.weighs && attributes.has("weights"))
    y = call.mul(y, call.list(DType::kF32, attributes.reals("weights")));
  return is_row ? call.squeeze(y, {0}) : y;
}

constexpr Operator kOperators[] = {
    {"StringConcat", 2, join_strings},
    {"StringNormalizer", 1, normalize_strings, "case_change_action is_case_sensitive locale stopwords",
     screen_by<case_change_of>},
    {"StringSplit", 1, split_strings, "delimiter maxsplit"},
    {"TfIdfVectorizer", 1, tf_idf,
     "max_gram_length max_skip_count min_gram_length mode ngram_counts ngram_indexes pool_int64s pool_strings weights",
     screen_by<weighting_of>},
};

}  // namespace

std::span<const Operator> string_operators() { return kOperators; }

}  // namespace sporeling::onnx
