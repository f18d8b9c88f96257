// Ranks sentences by how close their meaning is to a query's, with all-MiniLM-L6-v2.
//
//   rank_sentences FOLDER [QUERY [SENTENCE...]]    FOLDER has vocab.txt and onnx/model.onnx.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <numeric>
#include <stdexcept>

#include "include/api/model.h"
#include "include/dataset/execute.h"
#include "include/dataset/text.h"

namespace {

namespace dataset = mindspore::dataset;
namespace text = dataset::text;
using mindspore::MSTensor;

void check(const mindspore::Status& status) {
  if (!status) throw std::runtime_error(status.GetErrDescription());
}

dataset::Execute tokenizer_for(const std::string& vocabulary_file) {
  std::shared_ptr<dataset::Vocab> vocab;
  check(dataset::Vocab::BuildFromFile(vocabulary_file, "", -1, {}, true, &vocab));
  text::BertTokenizer split(vocab, "##", 100, "[UNK]", /*lower_case=*/true);
  text::Truncate truncate(254);
  text::AddToken first("[CLS]");
  text::AddToken last("[SEP]", /*begin=*/false);
  text::Lookup number(vocab, "[UNK]", mindspore::DataType::kNumberTypeInt64);
  return dataset::Execute({split, truncate, first, last, number});
}

/// The direction of the sum of its tokens' vectors.
std::vector<float> embed(mindspore::Model& model, dataset::Execute& tokenize, const std::string& sentence) {
  const std::unique_ptr<MSTensor, void (*)(MSTensor*)> words(MSTensor::StringsToTensor("", {sentence}),
                                                             MSTensor::DestroyTensorPtr);
  MSTensor ids;
  check(tokenize(*words, &ids));
  const int64_t length = ids.ElementNum();
  check(model.Resize(model.GetInputs(), std::vector<std::vector<int64_t>>(3, {1, length})));
  const auto input = [&](const char* name) {
    return static_cast<int64_t*>(model.GetInputByTensorName(name).MutableData());
  };
  std::copy_n(static_cast<const int64_t*>(ids.Data().get()), length, input("input_ids"));
  std::fill_n(input("attention_mask"), length, 1);
  std::fill_n(input("token_type_ids"), length, 0);
  check(model.Predict());

  const MSTensor tokens = model.GetOutputs()[0];
  std::vector<float> sum(tokens.Shape().back());
  for (int64_t i = 0; i < tokens.ElementNum(); ++i)
    sum[i % sum.size()] += static_cast<const float*>(tokens.Data().get())[i];
  const float norm = std::sqrt(std::inner_product(sum.begin(), sum.end(), sum.begin(), 0.0F));
  for (float& value : sum) value /= norm;
  return sum;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 2) throw std::runtime_error("usage: rank_sentences FOLDER [QUERY [SENTENCE...]]");
  const std::string folder = argv[1];
  const std::string query = argc > 2 ? argv[2] : "How do I keep my houseplants alive?";
  std::vector<std::string> sentences = {
      "The train to Lisbon leaves at half past nine.",    "Ferns need damp soil and a spot away from direct sun.",
      "Interest rates rose again this quarter.",          "Water a potted cactus only when it has dried out.",
      "The goalkeeper saved two penalties in the final.", "Mushrooms spring up in the forest after autumn rain."};
  if (argc > 3) sentences.assign(argv + 3, argv + argc);

  const auto context = std::make_shared<mindspore::Context>();
  context->MutableDeviceInfo().push_back(std::make_shared<mindspore::CPUDeviceInfo>());
  mindspore::Model model;
  check(model.Build(folder + "/onnx/model.onnx", mindspore::kONNX, context));
  dataset::Execute tokenize = tokenizer_for(folder + "/vocab.txt");

  const std::vector<float> wanted = embed(model, tokenize, query);
  std::vector<std::pair<float, std::string>> ranking;
  for (const std::string& sentence : sentences) {
    const std::vector<float> meaning = embed(model, tokenize, sentence);
    ranking.emplace_back(std::inner_product(wanted.begin(), wanted.end(), meaning.begin(), 0.0F), sentence);
  }
  std::sort(ranking.rbegin(), ranking.rend());
  std::printf("\nQuery: %s\n\nSimilarity  Sentence\n", query.c_str());
  for (const auto& [similarity, sentence] : ranking) std::printf("%10.2f  %s\n", similarity, sentence.c_str());
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
