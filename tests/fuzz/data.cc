// The readers of the dataset library. Where one takes several files, form feeds part them in the input.

#include <algorithm>
#include <array>
#include <bit>

#include "fuzz/exercise.h"
#include "include/dataset/config.h"
#include "include/dataset/datasets.h"
#include "include/dataset/vision.h"

namespace fuzz {
namespace {

namespace ds = mindspore::dataset;
using mindspore::MSTensor;

/// Removes the first file from the input, and returns it.
std::string_view next_file(std::string_view& input) {
  const std::string_view file = input.substr(0, input.find('\f'));
  input.remove_prefix(std::min(file.size() + 1, input.size()));
  return file;
}

void read_rows(const std::shared_ptr<ds::Dataset>& dataset) {
  constexpr int kMostRows = 4;
  ds::PullIterator rows;
  if (!rows.BuildAndLaunchTree(dataset, 1)) return;
  ds::MSTensorVec row;
  for (int i = 0; i < kMostRows && rows.GetNextRow(&row) && !row.empty(); ++i) std::ranges::for_each(row, look_at);
  dataset->GetNumClasses();
}

void read_mnist(std::string_view input) {
  put("train-labels-idx1-ubyte", next_file(input));
  put("train-images-idx3-ubyte", input);
  read_rows(ds::Mnist(folder(), "train"));
}

void read_cifar(std::string_view input) {
  const bool has_hundred = input.size() % 3074 == 0;
  put(has_hundred ? "test.bin" : "test_batch.bin", input);
  read_rows(has_hundred ? ds::Cifar100(folder(), "test") : ds::Cifar10(folder(), "test"));
}

/// What annotations name. The image readers have a target of their own.
void put_pictures() {
  static const std::array kPaths = {put("a", "picture"), put("JPEGImages/a.jpg", "picture"),
                                    put("SegmentationClass/a.png", "mask")};
}

void read_manifest(std::string_view input) {
  put_pictures();
  std::string list(input);
  for (size_t at = 0; (at = list.find('@', at)) != list.npos; at += folder().size()) list.replace(at, 1, folder());
  read_rows(ds::Manifest(put("list", list)));
}

void read_coco(std::string_view input) {
  put_pictures();
  const char* task = Dice(input).pick({"Detection", "Stuff", "Keypoint", "Panoptic", "Captioning"});
  read_rows(ds::Coco(folder(), put("coco.json", input), task));
}

void read_voc(std::string_view input) {
  put_pictures();
  const bool detects = !Dice(input).one_in(8);
  put(detects ? "ImageSets/Main/train.txt" : "ImageSets/Segmentation/train.txt", next_file(input));
  put("Annotations/a.xml", input);
  read_rows(ds::VOC(folder(), detects ? "Detection" : "Segmentation"));
}

void read_album(std::string_view input) {
  const std::string schema = put("schema.json", next_file(input));
  put("rows/1.json", input);
  read_rows(Dice(input).one_in(8) ? ds::RandomData(1, schema) : ds::Album(folder() + "/rows", schema));
}

void read_csv(std::string_view input) {
  std::vector<std::shared_ptr<ds::CsvBase>> types;
  if (Dice(input).one_in(2)) {
    types = {std::make_shared<ds::CsvRecord<std::string>>(ds::STRING, ""),
             std::make_shared<ds::CsvRecord<int>>(ds::INT, 0), std::make_shared<ds::CsvRecord<float>>(ds::FLOAT, 0)};
  }
  read_rows(ds::CSV({put("table.csv", input)}, ',', types));
}

std::string with_checksum(std::string_view bytes) {
  uint32_t sum = ~0U;
  for (const char byte : bytes) {
    sum ^= static_cast<uint8_t>(byte);
    for (int bit = 0; bit < 8; ++bit) sum = sum >> 1 ^ sum % 2 * 0x82F63B78;
  }
  sum = std::rotr(~sum, 15) + 0xA282EAD8;
  return std::string(bytes).append(reinterpret_cast<const char*>(&sum), sizeof sum);
}

/// The input is a whole file, or else one example, whose checksums no mutation would get right.
void read_tf_record(std::string_view input) {
  static const auto kSchema = ds::Schema(put("record.json", R"({"columns": {"name": {"type": "string", "rank": 0},
      "x": {"type": "float32", "shape": [2, -1]}, "y": {"type": "int32", "rank": 1}}})"));
  std::string file(input);
  const uint64_t size = input.size();
  if (input.starts_with('\n'))
    file = with_checksum({reinterpret_cast<const char*>(&size), sizeof size}) + with_checksum(input);
  read_rows(ds::TFRecord({put("records", file)}, Dice(input).one_in(2) ? kSchema : nullptr, {}, 0,
                         ds::ShuffleMode::kFalse, 1, 0, false, nullptr, input.starts_with('\x1F') ? "GZIP" : ""));
}

void read_speech_commands(std::string_view input) {
  const char* usage = Dice(input).pick({"train", "test"});
  put("speech/testing_list.txt", next_file(input));
  static const std::string kOthers = put("speech/validation_list.txt", "");
  put("speech/yes/a_nohash_0.wav", input);
  read_rows(ds::SpeechCommands(folder() + "/speech", usage));
}

/// Lines of text, as each of their readers takes them.
void read_lines(std::string_view input) {
  const std::string path = put("lines.txt", input);
  read_rows(ds::TextFile({path}));
  std::shared_ptr<ds::Vocab> vocab;
  if (ds::Vocab::BuildFromFile(path, Dice(input).pick({"", " "}), -1, {"<unk>"}, true, &vocab)) vocab->TokensToIds("a");
  std::shared_ptr<ds::Vectors> vectors;
  if (ds::Vectors::BuildFromFile(&vectors, path)) vectors->Lookup("A", {}, true);
}

void read_settings(std::string_view input) { ds::config::load(put("settings.json", input)); }

void read_image(std::string_view input) {
  using enum ds::ImageReadMode;
  MSTensor image;
  if (ds::vision::ReadImage(put("image", input), &image, Dice(input).pick({kUNCHANGED, kGRAYSCALE, kCOLOR})))
    look_at(image);
}

}  // namespace

std::vector<Target> data_targets() {
  return {{"mnist", read_mnist},
          {"cifar", read_cifar},
          {"manifest", read_manifest},
          {"coco", read_coco},
          {"voc", read_voc},
          {"album", read_album},
          {"csv", read_csv},
          {"tf_record", read_tf_record, Structure::kProtobuf},
          {"speech_commands", read_speech_commands},
          {"lines", read_lines},
          {"data_settings", read_settings},
          {"image", read_image}};
}

}  // namespace fuzz
