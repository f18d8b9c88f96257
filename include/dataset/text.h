#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "include/dataset/transforms.h"
#include "include/dataset/vocab.h"

// Transforms for strings, which are UTF-8. Patterns are ICU's regular expressions.
//
// A tokenizer turns one string into a list of them. With `with_offsets` it gives two more columns, of uint32: the byte
// where each token starts, and the one after its end.

namespace mindspore {
namespace dataset {
namespace text {

/// To a list, or to each list of a batch.
class DATASET_API AddToken final : public TensorTransform {
 public:
  explicit AddToken(const std::string& token, bool begin = true);
};

/// BERT's first stage. It drops control characters, splits at white space, and sets apart each punctuation mark and
/// Chinese character. `lower_case` also removes accents, and overrides `normalize_form`, after which offsets are in the
/// normalised text. `preserve_unused_token` keeps [CLS], [SEP], [UNK], [PAD], [MASK] and [unusedN] whole.
class DATASET_API BasicTokenizer final : public TensorTransform {
 public:
  explicit BasicTokenizer(bool lower_case = false, bool keep_whitespace = false,
                          NormalizeForm normalize_form = NormalizeForm::kNone, bool preserve_unused_token = true,
                          bool with_offsets = false);
};

/// `BasicTokenizer` and then `WordpieceTokenizer`. As Hugging Face's does, it counts a word's length in characters.
class DATASET_API BertTokenizer final : public TensorTransform {
 public:
  explicit BertTokenizer(const std::shared_ptr<Vocab>& vocab, const std::string& suffix_indicator = "##",
                         int32_t max_bytes_per_token = 100, const std::string& unknown_token = "[UNK]",
                         bool lower_case = false, bool keep_whitespace = false,
                         NormalizeForm normalize_form = NormalizeForm::kNone, bool preserve_unused_token = true,
                         bool with_offsets = false);
};

/// Unicode's NFKC_Casefold.
class DATASET_API CaseFold final : public TensorTransform {
 public:
  CaseFold();
};

/// Gives each word's number. Without an `unknown_token`, a word that the vocabulary lacks is an error.
class DATASET_API Lookup final : public TensorTransform {
 public:
  explicit Lookup(const std::shared_ptr<Vocab>& vocab, const std::optional<std::string>& unknown_token = {},
                  DataType data_type = DataType::kNumberTypeInt32);
};

/// Joins each run of n words, for each n in turn. A pad is a word and how often it repeats, at most n - 1 times. An n
/// that is longer than the padded list gives one empty string.
class DATASET_API Ngram final : public TensorTransform {
 public:
  explicit Ngram(const std::vector<int32_t>& ngrams, const std::pair<std::string, int32_t>& left_pad = {"", 0},
                 const std::pair<std::string, int32_t>& right_pad = {"", 0}, const std::string& separator = " ");
};

class DATASET_API NormalizeUTF8 final : public TensorTransform {
 public:
  explicit NormalizeUTF8(NormalizeForm normalize_form = NormalizeForm::kNfkc);
};

/// In `replace`, $1 is the first group.
class DATASET_API RegexReplace final : public TensorTransform {
 public:
  RegexReplace(const std::string& pattern, const std::string& replace, bool replace_all = true);
};

/// Splits at `delim_pattern`. A delimiter that matches `keep_delim_pattern` is a token too.
class DATASET_API RegexTokenizer final : public TensorTransform {
 public:
  explicit RegexTokenizer(const std::string& delim_pattern, const std::string& keep_delim_pattern = "",
                          bool with_offsets = false);
};

/// Gives pieces, or their numbers as int32.
class DATASET_API SentencePieceTokenizer final : public TensorTransform {
 public:
  SentencePieceTokenizer(const std::shared_ptr<SentencePieceVocab>& vocab, SPieceTokenizerOutType out_type);
  SentencePieceTokenizer(const std::string& vocab_path, SPieceTokenizerOutType out_type);
};

/// From a list of any type, a row for each run of `width`. A shorter list gives an empty one.
class DATASET_API SlidingWindow final : public TensorTransform {
 public:
  explicit SlidingWindow(int32_t width, int32_t axis = 0);
};

/// A string that is not wholly a number of that type is an error.
class DATASET_API ToNumber final : public TensorTransform {
 public:
  explicit ToNumber(DataType data_type);
};

/// One word gives its vector, and several a row each.
class DATASET_API ToVectors final : public TensorTransform {
 public:
  explicit ToVectors(const std::shared_ptr<Vectors>& vectors, const std::vector<float>& unk_init = {},
                     bool lower_case_backup = false);
};

/// Cuts a list of any type, or each list of a batch.
class DATASET_API Truncate final : public TensorTransform {
 public:
  explicit Truncate(int32_t max_seq_len);
};

/// Shortens the longer of two lists, or the second of equals, until together they have at most `max_length`.
class DATASET_API TruncateSequencePair final : public TensorTransform {
 public:
  explicit TruncateSequencePair(int32_t max_length);
};

/// A token for each code point.
class DATASET_API UnicodeCharTokenizer final : public TensorTransform {
 public:
  explicit UnicodeCharTokenizer(bool with_offsets = false);
};

/// Splits at white space and where the script changes.
class DATASET_API UnicodeScriptTokenizer final : public TensorTransform {
 public:
  explicit UnicodeScriptTokenizer(bool keep_whitespace = false, bool with_offsets = false);
};

class DATASET_API WhitespaceTokenizer final : public TensorTransform {
 public:
  explicit WhitespaceTokenizer(bool with_offsets = false);
};

/// Splits each word of a list into the longest pieces that the vocabulary has; offsets are within the word. A word that
/// cannot be split, or is too long, becomes `unknown_token`, or stays if that is empty.
class DATASET_API WordpieceTokenizer final : public TensorTransform {
 public:
  explicit WordpieceTokenizer(const std::shared_ptr<Vocab>& vocab, const std::string& suffix_indicator = "##",
                              int32_t max_bytes_per_token = 100, const std::string& unknown_token = "[UNK]",
                              bool with_offsets = false);
};

}  // namespace text
}  // namespace dataset
}  // namespace mindspore
