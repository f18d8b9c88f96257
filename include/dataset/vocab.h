#pragma once

#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "include/api/status.h"
#include "include/dataset/constants.h"

// What the text transforms look words up in. Text files are UTF-8, or UTF-16 with a byte order mark.

namespace mindspore {
namespace dataset {

using WordIdType = int32_t;
using WordType = std::string;

/// Numbers words. It must not change once a transform has it.
class DATASET_API Vocab {
 public:
  static const WordIdType kNoTokenExists;  ///< -1.
  static const WordType kNoIdExists;       ///< The empty string.

  Vocab() = default;
  explicit Vocab(std::unordered_map<WordType, WordIdType> map);

  static Status BuildFromUnorderedMap(const std::unordered_map<WordType, WordIdType>& words,
                                      std::shared_ptr<Vocab>* vocab);
  /// Numbers from 0, with the special tokens first or last. A word that is given twice is an error.
  static Status BuildFromVector(const std::vector<WordType>& words, const std::vector<WordType>& special_tokens,
                                bool prepend_special, std::shared_ptr<Vocab>* vocab);
  /// The same for a file's lines, each cut at `delimiter` unless that is empty. A `vocab_size` of -1 takes them all.
  static Status BuildFromFile(const std::string& path, const std::string& delimiter, int32_t vocab_size,
                              const std::vector<WordType>& special_tokens, bool prepend_special,
                              std::shared_ptr<Vocab>* vocab);

  WordIdType TokensToIds(const WordType& word) const;
  std::vector<WordIdType> TokensToIds(const std::vector<WordType>& words) const;
  WordType IdsToTokens(const WordIdType& id) const;
  std::vector<WordType> IdsToTokens(const std::vector<WordIdType>& ids) const;
  /// A new word's number is the count of those before it.
  void AppendWord(const std::string& word);
  const std::unordered_map<WordType, WordIdType>& GetVocab() const { return ids_; }

 private:
  std::unordered_map<WordType, WordIdType> ids_;
  std::unordered_map<WordIdType, WordType> words_;
};

/// A SentencePiece model.
class DATASET_API SentencePieceVocab {
 public:
  /// Trains one on the files' lines. `params` are further options of SentencePiece's trainer.
  static Status BuildFromFile(const std::vector<std::string>& path_list, int32_t vocab_size, float character_coverage,
                              const SentencePieceModel& model_type,
                              const std::unordered_map<std::string, std::string>& params,
                              std::shared_ptr<SentencePieceVocab>* vocab);
  /// `path` is a folder.
  static Status SaveModel(const std::shared_ptr<SentencePieceVocab>* vocab, const std::string& path,
                          const std::string& filename);

  const std::string& model_proto() const { return model_proto_; }
  void set_model_proto(const std::string& model_proto) { model_proto_ = model_proto; }

 private:
  std::string model_proto_;
};

/// Word vectors, as GloVe and fastText publish them.
class DATASET_API Vectors {
 public:
  /// Each line has a word and its numbers; a first line of two counts is passed over. A `max_vectors` of 0 takes all.
  static Status BuildFromFile(std::shared_ptr<Vectors>* vectors, const std::string& path, int32_t max_vectors = 0);

  /// An unknown word gives `unk_init`, or zeros if that is empty.
  std::vector<float> Lookup(const std::string& token, const std::vector<float>& unk_init = {},
                            bool lower_case_backup = false) const;
  int32_t Dim() const { return dim_; }

 private:
  std::unordered_map<std::string, std::vector<float>> vectors_;
  int32_t dim_ = 0;
};

}  // namespace dataset
}  // namespace mindspore
