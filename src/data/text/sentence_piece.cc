#include "data/text/sentence_piece.h"

#include <sentencepiece_processor.h>
#include <sentencepiece_trainer.h>

#include "base/file_bytes.h"
#include "base/replace_file.h"
#include "data/text/lines.h"
#include "data/text/tokens.h"
#include "include/dataset/text.h"

namespace sporeling::data {
namespace {

using mindspore::dataset::SentencePieceVocab;
using mindspore::dataset::SPieceTokenizerOutType;

void check_result(const sentencepiece::util::Status& status) {
  check(status.ok(), "SentencePiece says: ", status.message());
}

class Sentences final : public sentencepiece::SentenceIterator {
 public:
  explicit Sentences(const Strings& sentences) : rest_(sentences) {}

  bool done() const override { return rest_.empty(); }
  void Next() override { rest_ = rest_.subspan(1); }
  const std::string& value() const override { return rest_.front(); }
  sentencepiece::util::Status status() const override { return {}; }

 private:
  std::span<const std::string> rest_;
};

Step encoder(std::string_view model, SPieceTokenizerOutType output) {
  within(output, 0, 1, "the output type");
  const auto processor = std::make_shared<sentencepiece::SentencePieceProcessor>();
  check(processor->LoadFromSerializedProto(model).ok(), "that is no SentencePiece model");
  return [=](Row& row, Random&) {
    if (output == SPieceTokenizerOutType::kString) {
      Strings pieces;
      check_result(processor->Encode(only_text(row), &pieces));
      row = {list_of(std::move(pieces))};
    } else {
      std::vector<int32_t> ids;
      check_result(processor->Encode(only_text(row), &ids));
      row = {tensor_of(DType::kI32, {std::ssize(ids)}, ids)};
    }
  };
}

}  // namespace

std::shared_ptr<SentencePieceVocab> train_sentence_piece(const Strings& sentences, int32_t size, float coverage,
                                                         mindspore::dataset::SentencePieceModel model,
                                                         std::unordered_map<std::string, std::string> options) {
  constexpr std::array kTypes = {"unigram", "bpe", "char", "word"};
  check(!sentences.empty(), "there are no sentences");
  options["vocab_size"] = concat(within(size, 1, kLargest, "the size"));
  options["character_coverage"] = concat(within(coverage, 0.98F, 1, "the coverage"));
  options["model_type"] = kTypes[static_cast<int>(within(model, 0, 3, "the model type"))];
  options.emplace("minloglevel", "2");
  Sentences iterator(sentences);
  std::string trained;
  check_result(sentencepiece::SentencePieceTrainer::Train(options, &iterator, &trained));
  auto vocab = std::make_shared<SentencePieceVocab>();
  vocab->set_model_proto(trained);
  return vocab;
}

}  // namespace sporeling::data

namespace mindspore::dataset {

using namespace sporeling::data;

Status SentencePieceVocab::BuildFromFile(const Strings& path_list, int32_t vocab_size, float character_coverage,
                                         const SentencePieceModel& model_type,
                                         const std::unordered_map<std::string, std::string>& params,
                                         std::shared_ptr<SentencePieceVocab>* vocab) {
  return status_of([&] {
    Strings sentences;
    for (const std::string& path : path_list) std::ranges::move(read_lines(path), std::back_inserter(sentences));
    non_null(vocab, "the output") = train_sentence_piece(sentences, vocab_size, character_coverage, model_type, params);
  });
}

Status SentencePieceVocab::SaveModel(const std::shared_ptr<SentencePieceVocab>* vocab, const std::string& path,
                                     const std::string& filename) {
  return status_of([&] {
    sporeling::replace_file(path + "/" + filename,
                            non_null(non_null(vocab, "the vocabulary").get(), "the vocabulary").model_proto());
  });
}

text::SentencePieceTokenizer::SentencePieceTokenizer(const std::shared_ptr<SentencePieceVocab>& vocab,
                                                     SPieceTokenizerOutType out_type)
    : TensorTransform(transform("SentencePieceTokenizer", [&] {
        return encoder(non_null(vocab.get(), "the vocabulary").model_proto(), out_type);
      })) {}

text::SentencePieceTokenizer::SentencePieceTokenizer(const std::string& vocab_path, SPieceTokenizerOutType out_type)
    : TensorTransform(transform("SentencePieceTokenizer", [&] {
        const sporeling::FileBytes file(vocab_path);
        return naming(vocab_path, [&] { return encoder(file.content(), out_type); });
      })) {}

}  // namespace mindspore::dataset
