// Vocabularies whose source is a data set.

#include "data/core/boundary.h"
#include "data/pipeline/node.h"
#include "data/text/sentence_piece.h"

namespace mindspore::dataset {

using namespace sporeling::data;

namespace {

void for_each_string(Dataset& source, const Names& columns, const std::function<void(std::string)>& visit) {
  const auto rows = source.Project(columns.empty() ? node_of(&source).columns : columns)->CreateIterator(1);
  while (true) {
    MSTensorVec row;
    const bool is_read = rows != nullptr && rows->GetNextRow(&row);
    expect(is_read, LastError().GetErrDescription());
    if (row.empty()) return;
    for (const sporeling::Tensor& column : take(row)) {
      for (std::string& text : strings_of(column)) visit(std::move(text));
    }
  }
}

}  // namespace

std::shared_ptr<Vocab> Dataset::BuildVocab(const Names& columns, const std::pair<int64_t, int64_t>& freq_range,
                                           int64_t top_k, const Names& special_tokens, bool special_first) {
  return value_or(std::shared_ptr<Vocab>(), [&] {
    check(freq_range.first >= 0 && freq_range.first <= freq_range.second,
          "the range of frequencies is negative or empty");
    check(top_k > 0, "the number of words must be positive");
    std::unordered_map<std::string, int64_t> counts;
    for_each_string(*this, columns, [&](std::string word) { ++counts[std::move(word)]; });
    for (const std::string& word : special_tokens) counts.erase(word);
    Strings words;
    for (const auto& [word, count] : counts) {
      if (count >= freq_range.first && count <= freq_range.second) words.push_back(word);
    }
    check(!words.empty(), "no word's frequency is in the range");
    std::ranges::sort(words, {},
                      [&](const std::string& word) { return std::pair(-counts.at(word), std::string_view(word)); });
    words.resize(std::min(std::ssize(words), top_k));
    std::shared_ptr<Vocab> vocab;
    Vocab::BuildFromVector(words, special_tokens, special_first, &vocab);
    return vocab;
  });
}

std::shared_ptr<SentencePieceVocab> Dataset::BuildSentencePieceVocab(
    const Names& col_names, int32_t vocab_size, float character_coverage, SentencePieceModel model_type,
    const std::unordered_map<std::string, std::string>& params) {
  return value_or(std::shared_ptr<SentencePieceVocab>(), [&] {
    Strings sentences;
    for_each_string(*this, col_names, [&](std::string text) { sentences.push_back(std::move(text)); });
    return train_sentence_piece(sentences, vocab_size, character_coverage, model_type, params);
  });
}

}  // namespace mindspore::dataset
