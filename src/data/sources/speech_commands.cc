#include "data/audio/signal.h"
#include "data/sources/folders.h"
#include "data/text/lines.h"

namespace sporeling::data {
namespace {

constexpr std::string_view kInfix = "_nohash_";

struct Utterance {
  std::string path;
};

Row row_of(const Utterance& utterance) {
  const fs::path path = utterance.path;
  const std::string stem = path.stem();
  const size_t at = stem.rfind(kInfix);
  expect(at != stem.npos, utterance.path, " is not named SPEAKER_nohash_NUMBER.wav");
  const Sound sound = read_sound(path);
  return {sound.waveform, Tensor::copy_of({DType::kI32, {}}, &sound.sample_rate),
          string_scalar(path.parent_path().filename()), string_scalar(stem.substr(0, at)),
          naming(utterance.path, [&] { return parse_number(stem.substr(at + kInfix.size()), DType::kI32); })};
}

std::set<std::string> listed(const fs::path& root, const std::string& usage) {
  std::set<std::string> paths;
  for (std::string& line : read_lines(root / (usage == "test" ? "testing_list.txt" : "validation_list.txt"))) {
    std::ranges::replace(line, '\\', '/');
    if (!trimmed(line).empty()) paths.insert(inside(root, trimmed(line)));
  }
  return paths;
}

std::set<std::string> files_for(const fs::path& root, const std::string& usage) {
  if (usage == "test" || usage == "valid") return listed(root, usage);
  check(usage == "train" || usage == "all", "the usage must be train, valid, test or all");
  std::set<std::string> paths;
  for (const std::string& word : entries_of(root, true)) {
    if (word == "_background_noise_") continue;
    for (const std::string& name : entries_of(root / word, false)) {
      if (has_extension(name, ".wav")) paths.insert(root / word / name);
    }
  }
  if (usage == "all") return paths;
  for (const char* other : {"test", "valid"}) {
    for (const std::string& path : listed(root, other)) paths.erase(path);
  }
  return paths;
}

}  // namespace
}  // namespace sporeling::data

namespace mindspore::dataset {

using namespace sporeling::data;

DatasetPointer SpeechCommands(const std::string& dataset_dir, const std::string& usage, const SamplerArgument& sampler,
                              std::nullptr_t) {
  return sporeling::data::dataset("SpeechCommands", [&] {
    std::vector<Utterance> utterances;
    for (const std::string& path : files_for(dataset_dir, usage)) utterances.push_back({path});
    return sampled(table_of({"waveform", "sample_rate", "label", "speaker_id", "utterance_number"},
                            std::move(utterances), &row_of),
                   sampler);
  });
}

}  // namespace mindspore::dataset
