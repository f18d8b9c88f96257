#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include "data/text/tokens.h"
#include "include/dataset/text.h"

namespace sporeling::data {
namespace {

using mindspore::dataset::NormalizeForm;
using mindspore::dataset::Vocab;

/// Its text may differ from the input's, so each byte says where its character was.
struct Word {
  std::string text;
  std::vector<std::pair<size_t, size_t>> sources;

  void append(std::string_view part, size_t begin, size_t end) {
    text += part;
    sources.resize(text.size(), {begin, end});
  }
  Token token(std::string spelling, size_t begin, size_t end) const {
    return {std::move(spelling), sources[begin].first, sources[end - 1].second};
  }
  Token whole(std::string spelling) const { return token(std::move(spelling), 0, text.size()); }
};

enum class Kind { kLetter, kSpace, kAlone, kDropped };

bool is_chinese(UChar32 c) {
  constexpr std::array<std::pair<UChar32, UChar32>, 7> kBlocks = {{{0x3400, 0x4DBF},
                                                                   {0x4E00, 0x9FFF},
                                                                   {0xF900, 0xFAFF},
                                                                   {0x20000, 0x2A6DF},
                                                                   {0x2A700, 0x2B81F},
                                                                   {0x2B820, 0x2CEAF},
                                                                   {0x2F800, 0x2FA1F}}};
  return std::ranges::any_of(kBlocks, [c](const auto& block) { return c >= block.first && c <= block.second; });
}

Kind kind_of(UChar32 c, bool drops_accents) {
  if (c == '\t' || c == '\n' || c == '\r') return Kind::kSpace;
  const uint32_t category = U_GET_GC_MASK(c);
  const uint32_t dropped = U_GC_CC_MASK | U_GC_CF_MASK | U_GC_CO_MASK | (drops_accents ? U_GC_MN_MASK : 0);
  if (c == 0xFFFD || (category & dropped) != 0) return Kind::kDropped;
  if (u_isUWhiteSpace(c) != 0) return Kind::kSpace;
  const bool is_mark = (category & U_GC_P_MASK) != 0 || (c < 128 && (category & U_GC_S_MASK) != 0);
  return is_mark || is_chinese(c) ? Kind::kAlone : Kind::kLetter;
}

/// The length of the reserved token that `text` starts with, or 0.
size_t reserved_length(std::string_view text) {
  for (const std::string_view token : {"[CLS]", "[SEP]", "[UNK]", "[PAD]", "[MASK]"}) {
    if (text.starts_with(token)) return token.size();
  }
  constexpr std::string_view kUnused = "[unused";
  if (!text.starts_with(kUnused)) return 0;
  const size_t end = text.find_first_not_of("0123456789", kUnused.size());
  return end != text.npos && end > kUnused.size() && text[end] == ']' ? end + 1 : 0;
}

struct Splitter {
  bool lowers;
  bool keeps_spaces;
  NormalizeForm form;
  bool keeps_reserved;

  std::vector<Word> words_of(const std::string& input) const {
    const std::string text = lowers ? input : normalized(input, form);
    std::vector<Word> words;
    Kind last = Kind::kAlone;
    const auto add = [&](Kind kind, std::string_view part, size_t begin, size_t end) {
      if (kind == Kind::kDropped) return;
      if (kind != Kind::kSpace || keeps_spaces) {
        if (kind != last || kind == Kind::kAlone) words.emplace_back();
        words.back().append(part, begin, end);
      }
      last = kind;
    };
    for (size_t begin = 0, end = 0; begin < text.size(); begin = end) {
      if (keeps_reserved) end += reserved_length(std::string_view(text).substr(begin));
      if (end > begin) {
        add(Kind::kAlone, text.substr(begin, end - begin), begin, end);
        continue;
      }
      const UChar32 character = next_character(text, end);
      std::string spelling = text.substr(begin, end - begin);
      if (lowers && character < 128) spelling[0] = static_cast<char>(u_tolower(character));
      if (lowers && character >= 128) spelling = lower_cased(normalized(spelling, NormalizeForm::kNfd));
      for (size_t first = 0, next = 0; first < spelling.size(); first = next) {
        const Kind kind = kind_of(next_character(spelling, next), lowers);
        add(kind, spelling.substr(first, next - first), begin, end);
      }
    }
    return words;
  }
};

struct Pieces {
  std::shared_ptr<const Vocab> vocab;
  std::string suffix;
  int32_t longest;
  std::string unknown;

  const Pieces& checked() const {
    non_null(vocab.get(), "the vocabulary");
    check(longest >= 0, "the longest word's length is negative");
    return *this;
  }

  void split(const Word& word, int64_t length, Tokens& tokens) const {
    const size_t count = tokens.size();
    size_t begin = 0;
    while (length <= longest && begin < word.text.size()) {
      const std::string_view prefix = begin > 0 ? std::string_view(suffix) : "";
      std::string piece = concat(prefix, word.text.substr(begin));
      while (piece.size() > prefix.size() && !vocab->GetVocab().contains(piece)) piece.pop_back();
      const size_t end = begin + piece.size() - prefix.size();
      if (end == begin) break;
      tokens.push_back(word.token(piece, begin, end));
      begin = end;
    }
    if (begin == word.text.size()) return;
    tokens.resize(count);
    tokens.push_back(word.whole(unknown.empty() ? word.text : unknown));
  }
};

}  // namespace
}  // namespace sporeling::data

namespace mindspore::dataset::text {

using namespace sporeling::data;

BasicTokenizer::BasicTokenizer(bool lower_case, bool keep_whitespace, NormalizeForm normalize_form,
                               bool preserve_unused_token, bool with_offsets)
    : TensorTransform(transform("BasicTokenizer", [&]() -> Step {
        const Splitter splitter = {lower_case, keep_whitespace, within(normalize_form, 0, 4, "the form"),
                                   preserve_unused_token};
        return [=](Row& row, Random&) {
          Tokens tokens;
          for (const Word& word : splitter.words_of(only_text(row))) tokens.push_back(word.whole(word.text));
          row = columns_of(std::move(tokens), with_offsets);
        };
      })) {}

BertTokenizer::BertTokenizer(const std::shared_ptr<Vocab>& vocab, const std::string& suffix_indicator,
                             int32_t max_bytes_per_token, const std::string& unknown_token, bool lower_case,
                             bool keep_whitespace, NormalizeForm normalize_form, bool preserve_unused_token,
                             bool with_offsets)
    : TensorTransform(transform("BertTokenizer", [&]() -> Step {
        const Splitter splitter = {lower_case, keep_whitespace, within(normalize_form, 0, 4, "the form"),
                                   preserve_unused_token};
        const Pieces pieces = Pieces{vocab, suffix_indicator, max_bytes_per_token, unknown_token}.checked();
        return [=](Row& row, Random&) {
          Tokens tokens;
          for (const Word& word : splitter.words_of(only_text(row)))
            pieces.split(word, std::ranges::count_if(word.text, [](char byte) { return !U8_IS_TRAIL(byte); }), tokens);
          row = columns_of(std::move(tokens), with_offsets);
        };
      })) {}

WordpieceTokenizer::WordpieceTokenizer(const std::shared_ptr<Vocab>& vocab, const std::string& suffix_indicator,
                                       int32_t max_bytes_per_token, const std::string& unknown_token, bool with_offsets)
    : TensorTransform(transform("WordpieceTokenizer", [&]() -> Step {
        const Pieces pieces = Pieces{vocab, suffix_indicator, max_bytes_per_token, unknown_token}.checked();
        return [=](Row& row, Random&) {
          expect_columns(row, 1);
          expect(row[0].shape().rank() <= 1, "the input must be a word or a list, but is ", row[0].type());
          Tokens tokens;
          for (const std::string& text : strings_of(row[0])) {
            expect_utf8(text);
            Word word;
            for (size_t at = 0; at < text.size(); ++at) word.append({&text[at], 1}, at, at + 1);
            pieces.split(word, std::ssize(text), tokens);
          }
          if (tokens.empty()) tokens.emplace_back();
          row = columns_of(std::move(tokens), with_offsets);
        };
      })) {}

}  // namespace mindspore::dataset::text
