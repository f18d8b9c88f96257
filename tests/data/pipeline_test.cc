#include <atomic>
#include <thread>

#include "data/helpers.h"

namespace mindspore::dataset {
namespace {

using testing::UnorderedElementsAre;

TEST_F(Data, OperationsChooseAndOrderRows) {
  EXPECT_THAT(all_of(numbers(9)->Skip(2)->Take(3)->Repeat(2)), ElementsAre(2, 3, 4, 2, 3, 4));
  EXPECT_THAT(all_of(numbers(2)->Repeat()->Take(5)), ElementsAre(0, 1, 0, 1, 0));
  EXPECT_THAT(all_of(numbers(2)->Skip(5)->Repeat()), ElementsAre());
  EXPECT_THAT(all_of(numbers(2)->Concat({numbers(3)})), ElementsAre(0, 1, 0, 1, 2));
  EXPECT_THAT(all_of(numbers(5)->Batch(2, true)), ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(all_of(numbers(5)->Shuffle(3)), UnorderedElementsAre(0, 1, 2, 3, 4));
  const auto is_odd = [](const MSTensorVec& row) { return MSTensorVec{scalar(values(row[0])[0] % 2)}; };
  EXPECT_THAT(all_of(numbers(6)->Filter(is_odd)), ElementsAre(1, 3, 5));
  const DatasetPointer pairs = numbers(9)->Skip(7)->Rename({"n"}, {"m"})->Zip({numbers(5)});
  EXPECT_THAT(all_of(pairs), ElementsAre(0, 7, 1, 8));
  EXPECT_THAT(all_of(pairs->Project({"m", "n"})), ElementsAre(7, 0, 8, 1));
}

TEST_F(Data, MapNamesItsOutputsAndOutlivesItsTransforms) {
  const DatasetPointer encoded = numbers(3)
                                     ->Map({std::make_shared<transforms::Duplicate>()}, {"n"}, {"a", "b"})
                                     ->Map({std::make_shared<transforms::OneHot>(3)}, {"b"})
                                     ->Batch(2);
  EXPECT_THAT(all_of(encoded), ElementsAre(0, 1, 1, 0, 0, 0, 1, 0, 2, 0, 0, 1));
  EXPECT_THAT(encoded->GetColumnNames(), ElementsAre("a", "b"));
  EXPECT_THAT(encoded->GetOutputShapes(), ElementsAre(ElementsAre(2), ElementsAre(2, 3)));
  EXPECT_THAT(encoded->GetOutputTypes(), testing::Each(DataType::kNumberTypeInt32));
  EXPECT_EQ(encoded->GetBatchSize(), 2);
  EXPECT_EQ(encoded->Repeat(4)->GetRepeatCount(), 4);
}

TEST_F(Data, BucketsPadRowsOfLikeLength) {
  const DatasetPointer lists = Generator(5, {"list"}, [](int64_t index, MSTensorVec* row) {
    const int64_t length = std::array{1, 4, 2, 3, 1}[index];
    *row = {tensor(DataType::kNumberTypeInt32, {length}, Ints(length, static_cast<int32_t>(index) + 1))};
    return Status();
  });
  EXPECT_THAT(all_of(lists->BucketBatchByLength({"list"}, {3}, {2, 2})),
              ElementsAre(1, 0, 3, 3, 2, 2, 2, 2, 4, 4, 4, 0, 5));
  EXPECT_THAT(all_of(lists->BucketBatchByLength({"list"}, {4, 9}, {3, 2, 1}, nullptr, {{"list", {{-1}, scalar(9)}}},
                                                true, true)),
              ElementsAre(1, 9, 9, 3, 3, 9, 4, 4, 4));
}

TEST_F(Data, StringsPassThroughBatches) {
  const DatasetPointer words = Generator(2, {"word"}, [](int64_t index, MSTensorVec* row) {
    MSTensor* made = MSTensor::StringsToTensor("", {index == 0 ? "één" : "", "two"});
    *row = {*made};
    MSTensor::DestroyTensorPtr(made);
    return Status();
  });
  const MSTensor batch = epoch_of(words->Batch(2)->CreateIterator()).at(0).at(0);
  EXPECT_THAT(batch.Shape(), ElementsAre(2, 2));
  EXPECT_THAT(MSTensor::TensorToStrings(batch), ElementsAre("één", "two", "", "two"));
}

TEST_F(Data, AnEmptyRowEndsEachEpoch) {
  const auto iterator = numbers(20, RandomSampler())->CreateIterator(2);
  Ints first;
  for (MSTensorMap& row : *iterator) first.push_back(values(row.at("n"))[0]);
  EXPECT_THAT(flat(epoch_of(iterator)),
              testing::AllOf(testing::UnorderedElementsAreArray(first), testing::Ne(first), testing::SizeIs(20)));
  MSTensorVec row;
  EXPECT_THAT(iterator->GetNextRow(&row).GetErrDescription(), HasSubstr("2 epochs"));
  std::vector<MSTensorVec> rows;
  EXPECT_EQ(numbers(3)->CreatePullBasedIterator()->GetRows(5, &rows), kSuccess);
  EXPECT_THAT(flat(rows), ElementsAre(0, 1, 2));
}

TEST_F(Data, OneSeedGivesTheSameRowsAtAnyWorkerCount) {
  vision::RandomResizedCrop crop({8});
  vision::RandAugment augment;
  const auto read = [](int64_t index, MSTensorVec* row) {
    *row = {noise(12, 15, static_cast<int>(index))};
    return Status();
  };
  const DatasetPointer images =
      Generator(20, {"image"}, read, RandomSampler())->Map({crop, augment})->Shuffle(5)->Batch(3)->Repeat(2);
  const std::vector<uint8_t> serial = flat<uint8_t>(epoch_of(images->CreatePullBasedIterator()));
  ASSERT_EQ(serial.size(), 40 * 8 * 8 * 3);
  for (const int workers : {1, 2, 7})
    EXPECT_EQ(flat<uint8_t>(epoch_of(images->SetNumWorkers(workers)->CreateIterator())), serial);
  config::set_seed(2);
  EXPECT_NE(flat<uint8_t>(epoch_of(images->CreateIterator())), serial);
}

TEST_F(Data, ReadingAheadIsBounded) {
  std::atomic<int> reads = 0;
  const auto iterator = Generator(100000, {"n"}, [&](int64_t, MSTensorVec* row) {
                          *row = {scalar(++reads)};
                          return Status();
                        })->CreateIterator();
  while (reads < 4) std::this_thread::yield();
  MSTensorVec row;
  for (int i = 0; i < 50; ++i) ASSERT_EQ(iterator->GetNextRow(&row), kSuccess);
  iterator->Stop();
  EXPECT_LE(reads, 50 + config::get_prefetch_size());
  EXPECT_THAT(iterator->GetNextRow(&row).GetErrDescription(), HasSubstr("stopped"));
}

TEST_F(Data, AnEndlessSearchEndsWithItsIterator) {
  const auto never = [](const MSTensorVec&) { return MSTensorVec{scalar(0)}; };
  EXPECT_NE(numbers(3)->Repeat()->Filter(never)->Batch(2)->CreateIterator(), nullptr);
}

TEST_F(Data, BadSamplesAreReturnedReplacedOrSkipped) {
  const DatasetPointer source = numbers(6, SequentialSampler(), {0, 3});
  const auto returning = source->Batch(2)->CreateIterator();
  MSTensorVec row;
  EXPECT_THAT(returning->GetNextRow(&row).GetErrDescription(), HasSubstr("row 0: it is bad"));
  EXPECT_EQ(returning->GetNextRow(&row), kSuccess);
  EXPECT_THAT(returning->GetNextRow(&row).GetErrDescription(), HasSubstr("row 3"));
  EXPECT_THAT(flat(epoch_of(returning)), ElementsAre(4, 5));

  config::set_error_samples_mode(ErrorSamplesMode::kReplace);
  EXPECT_THAT(all_of(source->Batch(2)), ElementsAre(1, 1, 2, 2, 4, 5));
  EXPECT_THAT(numbers(1, SequentialSampler(), {0})->CreateIterator()->GetNextRow(&row).GetErrDescription(),
              HasSubstr("bad"));

  config::set_error_samples_mode(ErrorSamplesMode::kSkip);
  const auto skipping = source->Take(3)->CreateIterator();
  EXPECT_THAT(flat(epoch_of(skipping)), ElementsAre(1, 2, 4));
  EXPECT_EQ(skipping->GetErrorCount(), 2);
}

TEST_F(Data, MistakesAreNamedWhenTheDataSetIsUsed) {
  EXPECT_THAT(refusal_of(numbers(3)->Batch(0)->Repeat(2)), HasSubstr("Batch: the batch size must be from 1"));
  EXPECT_THAT(refusal_of(numbers(3)->Project({"x"})), HasSubstr("no column 'x'"));
  EXPECT_THAT(refusal_of(Zip({numbers(3), numbers(3)})), HasSubstr("'n' comes twice"));
  EXPECT_THAT(refusal_of(numbers(3)->Concat({nullptr})), HasSubstr("null"));
  EXPECT_THAT(refusal_of(numbers(3)->Map({std::make_shared<vision::Resize>(Ints{0})})), HasSubstr("Resize: the size"));
  EXPECT_THAT(refusal_of(numbers(3, SubsetSampler({3}))), HasSubstr("out of range"));
  EXPECT_THAT(refusal_of(numbers(3, PKSampler(1))), HasSubstr("no classes"));
}

TEST_F(Data, SamplersChooseRows) {
  EXPECT_THAT(all_of(numbers(9, SequentialSampler(6, 5))), ElementsAre(6, 7, 8));
  EXPECT_THAT(all_of(numbers(9, SubsetSampler({5, 1, 5, 2}, 3))), ElementsAre(5, 1, 5));
  EXPECT_THAT(all_of(numbers(9, SubsetRandomSampler({5, 1, 2}))), UnorderedElementsAre(1, 2, 5));
  EXPECT_THAT(all_of(numbers(2, RandomSampler(true, 30))),
              testing::AllOf(testing::SizeIs(30), testing::IsSupersetOf({0, 1})));
  EXPECT_THAT(all_of(numbers(9, WeightedRandomSampler({1, 0, 3}, 0, false))), UnorderedElementsAre(0, 2));
  EXPECT_NEAR(std::ranges::count(all_of(numbers(9, WeightedRandomSampler({1, 0, 3}, 2000))), 2), 1500, 80);
  EXPECT_THAT(all_of(numbers(5, DistributedSampler(3, 2, false))), ElementsAre(2, 0));
  EXPECT_THAT(all_of(numbers(5, DistributedSampler(3, 2, false, 0, 1, -1, false))), ElementsAre(2));
  EXPECT_THAT(all_of(numbers(4, DistributedSampler(2, 0))->Concat({numbers(4, DistributedSampler(2, 1))})),
              UnorderedElementsAre(0, 1, 2, 3));
  SequentialSampler second(1, 1);
  second.AddChild(std::make_shared<SubsetSampler>(std::vector<int64_t>{4, 7, 2}));
  EXPECT_THAT(all_of(numbers(9, &second)), ElementsAre(7));
}

}  // namespace
}  // namespace mindspore::dataset
