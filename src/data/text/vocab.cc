#include "data/core/boundary.h"
#include "data/text/lines.h"
#include "include/dataset/text.h"

namespace mindspore::dataset {

using namespace sporeling::data;
using sporeling::Tensor;

const WordIdType Vocab::kNoTokenExists = -1;
const WordType Vocab::kNoIdExists;

Vocab::Vocab(std::unordered_map<WordType, WordIdType> map) : ids_(std::move(map)) {
  for (const auto& [word, id] : ids_) words_.emplace(id, word);
}

Status Vocab::BuildFromUnorderedMap(const std::unordered_map<WordType, WordIdType>& words,
                                    std::shared_ptr<Vocab>* vocab) {
  return status_of([&] {
    for (const auto& [word, id] : words) check(id >= 0, "the number of '", word, "' is negative");
    non_null(vocab, "the output") = std::make_shared<Vocab>(words);
  });
}

namespace {

std::shared_ptr<Vocab> numbered(Strings words, const Strings& special, bool special_first) {
  words.insert(special_first ? words.begin() : words.end(), special.begin(), special.end());
  auto vocab = std::make_shared<Vocab>();
  for (const std::string& word : words) {
    check(!vocab->GetVocab().contains(word), "the word '", word, "' is given twice");
    vocab->AppendWord(word);
  }
  return vocab;
}

}  // namespace

Status Vocab::BuildFromVector(const Strings& words, const Strings& special_tokens, bool prepend_special,
                              std::shared_ptr<Vocab>* vocab) {
  return status_of([&] { non_null(vocab, "the output") = numbered(words, special_tokens, prepend_special); });
}

Status Vocab::BuildFromFile(const std::string& path, const std::string& delimiter, int32_t vocab_size,
                            const Strings& special_tokens, bool prepend_special, std::shared_ptr<Vocab>* vocab) {
  return status_of([&] {
    check(vocab_size == -1 || vocab_size > 0, "the size must be -1 or positive, but is ", vocab_size);
    Strings words = read_lines(path);
    if (vocab_size > 0 && vocab_size < std::ssize(words)) words.resize(vocab_size);
    for (size_t i = 0; i < words.size(); ++i) {
      words[i] = trimmed(delimiter.empty() ? words[i] : words[i].substr(0, words[i].find_first_of(delimiter)));
      check(!words[i].empty(), "line ", i + 1, " of '", path,
            "' has no word, so the later words' numbers are ambiguous");
    }
    non_null(vocab, "the output") = naming(path, [&] { return numbered(words, special_tokens, prepend_special); });
  });
}

WordIdType Vocab::TokensToIds(const WordType& word) const {
  const auto found = ids_.find(word);
  return found == ids_.end() ? kNoTokenExists : found->second;
}

std::vector<WordIdType> Vocab::TokensToIds(const Strings& words) const {
  std::vector<WordIdType> ids(words.size());
  std::ranges::transform(words, ids.begin(), [&](const WordType& word) { return TokensToIds(word); });
  return ids;
}

WordType Vocab::IdsToTokens(const WordIdType& id) const {
  const auto found = words_.find(id);
  return found == words_.end() ? kNoIdExists : found->second;
}

Strings Vocab::IdsToTokens(const std::vector<WordIdType>& ids) const {
  Strings words(ids.size());
  std::ranges::transform(ids, words.begin(), [&](WordIdType id) { return IdsToTokens(id); });
  return words;
}

void Vocab::AppendWord(const std::string& word) {
  const auto id = static_cast<WordIdType>(ids_.size());
  if (ids_.emplace(word, id).second) words_.emplace(id, word);
}

text::Lookup::Lookup(const std::shared_ptr<Vocab>& vocab, const std::optional<std::string>& unknown_token,
                     DataType data_type)
    : TensorTransform(transform("Lookup", [&] {
        const WordIdType unknown = non_null(vocab.get(), "the vocabulary").TokensToIds(unknown_token.value_or(""));
        check(!unknown_token || unknown >= 0, "the vocabulary lacks the unknown token '", unknown_token.value_or(""),
              "'");
        const sporeling::DType dtype = dtype_of(data_type);
        check(dtype != sporeling::DType::kString, "the type must be a number's");
        return on_columns([=](const Tensor& words) {
          std::vector<WordIdType> ids = vocab->TokensToIds(strings_of(words));
          for (int64_t i = 0; i < std::ssize(ids); ++i) {
            expect(ids[i] >= 0 || unknown_token, "the vocabulary lacks '", words.string_at(i),
                   "', and there is no unknown token");
            if (ids[i] < 0) ids[i] = unknown;
          }
          Tensor numbers = cast(tensor_of(sporeling::DType::kI32, words.shape(), ids), dtype);
          const Tensor back = cast(numbers, sporeling::DType::kI32);
          expect(std::ranges::equal(back.elements<int32_t>(), ids), "a word's number does not fit in ", dtype);
          return numbers;
        });
      })) {}

}  // namespace mindspore::dataset
