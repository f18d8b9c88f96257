#include "include/dataset/text.h"

#include "transform.h"

namespace sporeling::python {
namespace {

using namespace ds::text;
using std::filesystem::path;
using Words = std::vector<std::string>;
using Ids = std::unordered_map<std::string, int32_t>;

void bind_vocabularies(nb::module_& module) {
  nb::class_<ds::Vocab>(module, "Vocab")
      .def(nb::init<Ids>(), "ids"_a)
      .def_static(
          "from_list",
          [](const Words& words, const Words& special_tokens, bool special_first) {
            std::shared_ptr<ds::Vocab> vocab;
            check(ds::Vocab::BuildFromVector(words, special_tokens, special_first, &vocab));
            return vocab;
          },
          "words"_a, "special_tokens"_a = Words(), "special_first"_a = true)
      .def_static(
          "from_file",
          [](const path& file, const std::string& delimiter, int32_t size, const Words& special_tokens,
             bool special_first) {
            std::shared_ptr<ds::Vocab> vocab;
            call(
                [&] { return ds::Vocab::BuildFromFile(file, delimiter, size, special_tokens, special_first, &vocab); });
            return vocab;
          },
          "file_path"_a, "delimiter"_a = "", "vocab_size"_a = -1, "special_tokens"_a = Words(),
          "special_first"_a = true)
      .def("vocab", &ds::Vocab::GetVocab)
      .def(
          "__reduce__",
          [](nb::pointer_and_handle<ds::Vocab> self) {
            return nb::make_tuple(self.h.type(), nb::make_tuple(self.p->GetVocab()));
          },
          nb::sig("def __reduce__(self) -> tuple[typing.Any, ...]"));
  nb::class_<ds::Vectors>(module, "Vectors", "Unlike a `Vocab`, these do not pickle.")
      .def_static(
          "from_file",
          [](const path& file, int32_t max_vectors) {
            std::shared_ptr<ds::Vectors> vectors;
            call([&] { return ds::Vectors::BuildFromFile(&vectors, file, max_vectors); });
            return vectors;
          },
          "file_path"_a, "max_vectors"_a = 0);
}

}  // namespace

void bind_text(nb::module_& module) {
  bind_vocabularies(module);
  add<AddToken, std::string, bool>(module, "AddToken", "token"_a, "begin"_a = true);
  add<BasicTokenizer, bool, bool, ds::NormalizeForm, bool, bool>(
      module, "BasicTokenizer", "lower_case"_a = false, "keep_whitespace"_a = false,
      "normalize_form"_a = ds::NormalizeForm::kNone, "preserve_unused_token"_a = true, "with_offsets"_a = false);
  add<BertTokenizer, std::shared_ptr<ds::Vocab>, std::string, int32_t, std::string, bool, bool, ds::NormalizeForm, bool,
      bool>(module, "BertTokenizer", "vocab"_a, "suffix_indicator"_a = "##", "max_bytes_per_token"_a = 100,
            "unknown_token"_a = "[UNK]", "lower_case"_a = false, "keep_whitespace"_a = false,
            "normalize_form"_a = ds::NormalizeForm::kNone, "preserve_unused_token"_a = true, "with_offsets"_a = false);
  add<CaseFold>(module, "CaseFold");
  add<Lookup, std::shared_ptr<ds::Vocab>, std::optional<std::string>, DTypeLike>(
      module, "Lookup", "vocab"_a, "unknown_token"_a = nb::none(), "data_type"_a = "int32");
  add<Ngram, Many<int32_t>, std::pair<std::string, int32_t>, std::pair<std::string, int32_t>, std::string>(
      module, "Ngram", "ngrams"_a, "left_pad"_a = std::pair("", 0), "right_pad"_a = std::pair("", 0),
      "separator"_a = " ");
  add<NormalizeUTF8, ds::NormalizeForm>(module, "NormalizeUTF8", "normalize_form"_a = ds::NormalizeForm::kNfkc);
  add<RegexReplace, std::string, std::string, bool>(module, "RegexReplace", "pattern"_a, "replace"_a,
                                                    "replace_all"_a = true);
  add<RegexTokenizer, std::string, std::string, bool>(module, "RegexTokenizer", "delim_pattern"_a,
                                                      "keep_delim_pattern"_a = "", "with_offsets"_a = false);
  add<SlidingWindow, int32_t, int32_t>(module, "SlidingWindow", "width"_a, "axis"_a = 0);
  add<ToNumber, DTypeLike>(module, "ToNumber", "data_type"_a);
  add<ToVectors, std::shared_ptr<ds::Vectors>, Many<float>, bool>(
      module, "ToVectors", "vectors"_a, "unk_init"_a = std::vector<double>(), "lower_case_backup"_a = false);
  add<Truncate, int32_t>(module, "Truncate", "max_seq_len"_a);
  add<TruncateSequencePair, int32_t>(module, "TruncateSequencePair", "max_length"_a);
  add<UnicodeCharTokenizer, bool>(module, "UnicodeCharTokenizer", "with_offsets"_a = false);
  add<UnicodeScriptTokenizer, bool, bool>(module, "UnicodeScriptTokenizer", "keep_whitespace"_a = false,
                                          "with_offsets"_a = false);
  add<WhitespaceTokenizer, bool>(module, "WhitespaceTokenizer", "with_offsets"_a = false);
  add<WordpieceTokenizer, std::shared_ptr<ds::Vocab>, std::string, int32_t, std::string, bool>(
      module, "WordpieceTokenizer", "vocab"_a, "suffix_indicator"_a = "##", "max_bytes_per_token"_a = 100,
      "unknown_token"_a = "[UNK]", "with_offsets"_a = false);
  add<SentencePieceTokenizer, path, ds::SPieceTokenizerOutType>(module, "SentencePieceTokenizer", "vocab_path"_a,
                                                                "out_type"_a);
}

}  // namespace sporeling::python
