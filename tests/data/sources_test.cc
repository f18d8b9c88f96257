#include <filesystem>
#include <fstream>

#include "data/helpers.h"

namespace mindspore::dataset {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;

class Sources : public Data {
 protected:
  ~Sources() override { fs::remove_all(root_); }

  std::string write(const std::string& name, const std::string& content) const {
    fs::create_directories((root_ / name).parent_path());
    std::ofstream(root_ / name, std::ios::binary) << content;
    return root_ / name;
  }

  /// Each image is filled with its label.
  void write_idx(const std::string& stem, const std::string& labels) const {
    const std::string count = "\0\0\0"s + static_cast<char>(labels.size());
    std::string images = "\0\0\x08\x03"s + count + "\0\0\0\x1c\0\0\0\x1c"s;
    for (const char label : labels) images.append(784, label);
    write(stem + "-images-idx3-ubyte", images);
    write(stem + "-labels-idx1-ubyte", "\0\0\x08\x01"s + count + labels);
  }

  const fs::path root_ = fs::temp_directory_path() / ("sporeling-data-" + std::to_string(getpid()));
};

Ints labels_of(const DatasetPointer& dataset) { return all_of(dataset->Project({dataset->GetColumnNames().back()})); }

TEST_F(Sources, MnistAndItsVariants) {
  write_idx("train", "\3\1\3");
  write_idx("t10k", "\7");
  write_idx("emnist-letters-test", "\x1a");
  const SequentialSampler in_order;
  EXPECT_THAT(labels_of(Mnist(root_, "all", in_order)), ElementsAre(7, 3, 1, 3));
  EXPECT_THAT(labels_of(FashionMnist(root_, "train", PKSampler(2))), ElementsAre(1, 1, 3, 3));
  EXPECT_THAT(labels_of(EMnist(root_, "letters")), ElementsAre(26));
  const MSTensor image = epoch_of(KMnist(root_, "test")->CreateIterator()).at(0).at(0);
  EXPECT_THAT(image.Shape(), ElementsAre(28, 28, 1));
  EXPECT_THAT(values<uint8_t>(image), testing::Each(7));
  fs::resize_file(root_ / "train-images-idx3-ubyte", 2000);
  EXPECT_THAT(refusal_of(Mnist(root_)), HasSubstr("train-images-idx3-ubyte is cut off"));
}

std::vector<std::string> texts_of(const DatasetPointer& dataset) {
  std::vector<std::string> texts;
  for (const MSTensorVec& row : epoch_of(dataset->CreateIterator()))
    texts.push_back(MSTensor::TensorToStrings(row[0])[0]);
  EXPECT_EQ(dataset->GetDatasetSize(), texts.size());
  return texts;
}

TEST_F(Sources, ListsOfFilesAreShardedAndShuffled) {
  const std::vector files = {write("c", "5\n6"), write("a", "1\n2\n"), write("b", "3\n4\n")};
  EXPECT_THAT(texts_of(TextFile(files, 3, ShuffleMode::kFalse, 2, 0)), ElementsAre("1", "2", "5"));
  std::map<ShuffleMode, std::set<std::vector<std::string>>> orders;
  for (int seed = 0; seed < 100; ++seed) {
    config::set_seed(seed);
    for (const auto mode : {ShuffleMode::kFiles, ShuffleMode::kInfile, ShuffleMode::kGlobal})
      orders[mode].insert(texts_of(TextFile(files, 0, mode)));
  }
  EXPECT_EQ(orders[ShuffleMode::kFiles].size(), 6);
  EXPECT_EQ(orders[ShuffleMode::kInfile].size(), 8);
  EXPECT_GT(orders[ShuffleMode::kGlobal].size(), 48);
  EXPECT_THAT(refusal_of(TextFile(files, 0, ShuffleMode::kFalse, 4, 3)), HasSubstr("shard 3 has none"));
}

TEST_F(Sources, VocabulariesAreBuiltFromRows) {
  const auto lines = TextFile({write("a", "b a c b\nc d b a")});
  const auto words = lines->Map({std::make_shared<text::WhitespaceTokenizer>()});
  EXPECT_THAT(words->BuildVocab({}, {2, 9}, 9, {"<pad>"})->IdsToTokens({0, 1, 2, 3, 4}),
              ElementsAre("<pad>", "b", "a", "c", ""));
  EXPECT_THAT(words->BuildVocab({"text"}, {0, 2}, 1, {"<pad>"}, false)->TokensToIds({"a", "<pad>", "b"}),
              ElementsAre(0, 1, -1));
  EXPECT_EQ(numbers(2)->BuildVocab(), nullptr);
  const auto pieces = lines->BuildSentencePieceVocab({}, 8, 1, SentencePieceModel::kChar, {});
  text::SentencePieceTokenizer split(pieces, SPieceTokenizerOutType::kString);
  EXPECT_THAT(texts_of(lines->Map({split})), ElementsAre("▁", "▁"));
  std::shared_ptr<Vocab> vocab;
  EXPECT_THAT(Vocab::BuildFromVector({"a"}, {"a"}, true, &vocab).GetErrDescription(), HasSubstr("twice"));
  EXPECT_THAT(Vocab::BuildFromFile(write("v", "a\n\nb"), "", -1, {}, true, &vocab).GetErrDescription(),
              HasSubstr("line 2"));
}

TEST_F(Sources, RandomDataFollowsItsSchema) {
  const auto schema = Schema();
  ASSERT_TRUE(schema->add_column("x", "float32", {2, 3}));
  ASSERT_TRUE(schema->add_column("y", DataType::kNumberTypeUInt8, {}));
  EXPECT_FALSE(schema->add_column("z", "float", {}));
  EXPECT_FALSE(schema->ParseColumnString("[{}]"));
  schema->set_num_rows(5);
  const auto rows = RandomData(0, write("schema.json", schema->to_json()));
  EXPECT_EQ(rows->GetDatasetSize(), 5);
  EXPECT_THAT(rows->GetOutputShapes(), ElementsAre(ElementsAre(2, 3), ElementsAre()));
  const auto floats = flat<float>(epoch_of(RandomData(4, schema, {"x"})->CreateIterator()));
  EXPECT_EQ(std::set(floats.begin(), floats.end()).size(), 24);
  EXPECT_THAT(floats, testing::Each(testing::AllOf(testing::Ge(0), testing::Le(1))));
  EXPECT_GT(RandomData()->GetDatasetSize(), 0);
}

TEST_F(Sources, CifarInterleavesItsPlanes) {
  const std::string planes = std::string(1024, 'r') + std::string(1024, 'g') + std::string(1024, 'b');
  write("data_batch_1.bin", "\4" + planes);
  write("data_batch_2.bin", "\5" + planes);
  write("test_batch.bin", "\6" + planes);
  write("test.bin", "\2\x63" + planes);
  EXPECT_THAT(labels_of(Cifar10(root_, "all", SequentialSampler())), ElementsAre(4, 5, 6));
  const MSTensorVec row = epoch_of(Cifar100(root_)->CreateIterator()).at(0);
  EXPECT_THAT(row[0].Shape(), ElementsAre(32, 32, 3));
  EXPECT_EQ(std::string(values<char>(row[0]).data(), 6), "rgbrgb");
  EXPECT_THAT(flat({{row[1], row[2]}}), ElementsAre(2, 99));
}

TEST_F(Sources, ImageFolderPassesOverStrayFiles) {
  for (const char* name : {"猫/b.PNG", "dog/a.png", "dog/é.Jpg"})
    ASSERT_EQ(vision::WritePng(write(name, ""), noise(3, 4)), kSuccess);
  for (const char* name : {"notes.txt", "dog/Thumbs.db", "dog/._a.png", ".cache/c.png"}) write(name, "stray");
  const DatasetPointer all = ImageFolder(root_, true, SequentialSampler());
  EXPECT_THAT(labels_of(all), ElementsAre(0, 0, 1));
  EXPECT_EQ(all->GetNumClasses(), 2);
  EXPECT_THAT(all->GetClassIndexing(), ElementsAre(std::pair("dog"s, Ints{0}), std::pair("猫"s, Ints{1})));
  EXPECT_EQ(values<uint8_t>(epoch_of(all->CreateIterator()).at(2).at(0)), values<uint8_t>(noise(3, 4)));
  EXPECT_THAT(labels_of(ImageFolder(root_, false, RandomSampler(), {".jpg"}, {{"dog", 9}})), ElementsAre(9));

  write("dog/a.png", "no image");
  MSTensorVec row;
  vision::Decode decode;
  EXPECT_THAT(ImageFolder(root_, false, SequentialSampler())
                  ->Map({decode})
                  ->CreateIterator()
                  ->GetNextRow(&row)
                  .GetErrDescription(),
              HasSubstr("dog/a.png: Decode"));
  EXPECT_THAT(refusal_of(ImageFolder(root_ / "missing")), HasSubstr("cannot open the folder"));
}

TEST_F(Sources, ASettingsFileIsTakenWholeOrNotAtAll) {
  EXPECT_TRUE(config::load(write("a.json", "\xEF\xBB\xBF{\r\n\"seed\": 5, \"opConnectorSize\": 9, \"other\": 1}")));
  EXPECT_FALSE(config::load(write("a.json", R"({"seed": 6, "numParallelWorkers": 0})")));
  EXPECT_THAT(LastError().GetErrDescription(), HasSubstr("the number of workers"));
  EXPECT_EQ(config::get_seed(), 5);
  EXPECT_EQ(config::get_prefetch_size(), 9);
}

TEST_F(Sources, ANumberThatDoesNotFitIsRefused) {
  const auto parse = [](const std::string& extent) {
    return Schema()->FromJSONString(R"({"columns": {"x": {"type": "int32", "shape": [)" + extent + "]}}}");
  };
  for (const char* extent : {"2", "2.0", "2147483647", "-1"}) EXPECT_EQ(parse(extent), kSuccess) << extent;
  for (const char* extent : {"1e30", "-3e9", "2147483648", "4294967298"})
    EXPECT_THAT(parse(extent).GetErrDescription(), HasSubstr("out of range")) << extent;
}

TEST_F(Sources, FilesComeBackAsTheyWereWritten) {
  MSTensor encoded;
  MSTensor read;
  ASSERT_EQ(vision::EncodeJpeg(noise(5, 6), &encoded), kSuccess);
  ASSERT_EQ(vision::WriteFile(write("a", ""), encoded), kSuccess);
  ASSERT_EQ(vision::ReadFile(root_ / "a", &read), kSuccess);
  EXPECT_EQ(values<uint8_t>(read), values<uint8_t>(encoded));
  ASSERT_EQ(vision::ReadImage(root_ / "a", &read), kSuccess);
  std::vector<dsize_t> size;
  dsize_t channels = 0;
  EXPECT_TRUE(vision::GetImageSize(read, &size) && vision::GetImageNumChannels(read, &channels));
  EXPECT_THAT(size, ElementsAre(5, 6));
  EXPECT_EQ(channels, 3);
}

TEST_F(Sources, AnAnnotationCannotNameAFileOutsideTheFolder) {
  const std::string root = root_ / "set";
  const auto coco = [&](const std::string& name) {
    const std::string images = R"({"images": [{"id": 1, "file_name": ")" + name + R"("}], )";
    return Coco(root, write("a.json", images + R"("annotations": [{"id": 1, "image_id": 1, "caption": "c"}]})"),
                "Captioning");
  };
  for (const std::string& name : {"in/../a"s, write("set/a", "")}) EXPECT_EQ(refusal_of(coco(name)), "accepted");
  for (const std::string& name : {"../a"s, "../settings/a"s, write("a", ""), "a\\u0000"s})
    EXPECT_THAT(refusal_of(coco(name)), HasSubstr("leads out of the folder"));
  write("set/ImageSets/Segmentation/train.txt", "../../a\n");
  EXPECT_THAT(refusal_of(VOC(root)), HasSubstr("leads out of the folder"));
  write("set/testing_list.txt", "../a_nohash_0.wav\n");
  EXPECT_THAT(refusal_of(SpeechCommands(root, "test")), HasSubstr("leads out of the folder"));
}

TEST_F(Sources, AFileThatIsCutWhileInUseGivesAnError) {
  write_idx("train", "\1\2\3");
  PullIterator rows;
  MSTensorVec row;
  ASSERT_EQ(rows.BuildAndLaunchTree(Mnist(root_, "train"), 1), kSuccess);
  ASSERT_EQ(rows.GetNextRow(&row), kSuccess);
  write("train-images-idx3-ubyte", "");
  EXPECT_THAT(rows.GetNextRow(&row).GetErrDescription(), HasSubstr("changed since it was opened"));
}

}  // namespace
}  // namespace mindspore::dataset
