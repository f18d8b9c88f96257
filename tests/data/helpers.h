#pragma once

#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "include/dataset/datasets.h"
#include "include/dataset/execute.h"
#include "include/dataset/vision.h"

namespace mindspore::dataset {

using testing::ElementsAre;
using testing::HasSubstr;
using Ints = std::vector<int32_t>;
using DatasetPointer = std::shared_ptr<Dataset>;

template <typename T>
MSTensor tensor(DataType type, const std::vector<int64_t>& shape, const std::vector<T>& values) {
  return {"", type, shape, values.data(), values.size() * sizeof(T)};
}

inline MSTensor scalar(int32_t value) { return tensor(DataType::kNumberTypeInt32, {}, Ints{value}); }

template <typename T = int32_t>
std::vector<T> values(const MSTensor& tensor) {
  const auto* first = static_cast<const T*>(tensor.Data().get());
  return {first, first + tensor.DataSize() / sizeof(T)};
}

inline MSTensor noise(int64_t height, int64_t width, int seed = 1) {
  std::vector<uint8_t> pixels(height * width * 3);
  std::ranges::generate(pixels, std::mt19937(seed));
  return tensor(DataType::kNumberTypeUInt8, {height, width, 3}, pixels);
}

/// Row i has the scalar i, or fails if i is in `bad`.
inline DatasetPointer numbers(int count, const SamplerArgument& sampler = SequentialSampler(), const Ints& bad = {}) {
  const auto read = [bad](int64_t index, MSTensorVec* row) {
    *row = {scalar(static_cast<int32_t>(index))};
    return std::ranges::count(bad, index) == 0 ? Status() : Status(kMDUnexpectedError, "it is bad");
  };
  return Generator(count, {"n"}, read, sampler);
}

inline std::vector<MSTensorVec> epoch_of(const std::shared_ptr<Iterator>& iterator) {
  std::vector<MSTensorVec> rows;
  EXPECT_NE(iterator, nullptr) << LastError();
  for (MSTensorVec row; iterator != nullptr; rows.push_back(row)) {
    EXPECT_EQ(iterator->GetNextRow(&row), kSuccess) << LastError();
    if (row.empty()) break;
  }
  return rows;
}

/// Every element of every column, in order.
template <typename T = int32_t>
std::vector<T> flat(const std::vector<MSTensorVec>& rows) {
  std::vector<T> all;
  for (const MSTensorVec& row : rows) {
    for (const MSTensor& column : row) std::ranges::copy(values<T>(column), std::back_inserter(all));
  }
  return all;
}

inline Ints all_of(const DatasetPointer& dataset) {
  const std::vector<MSTensorVec> rows = epoch_of(dataset->CreateIterator());
  EXPECT_EQ(dataset->GetDatasetSize(), rows.size());
  return flat(rows);
}

inline std::string refusal_of(const DatasetPointer& dataset) {
  return dataset->CreateIterator() ? "accepted" : LastError().GetErrDescription();
}

class Data : public testing::Test {
  void SetUp() override {
    config::set_seed(1);
    config::set_num_parallel_workers(3);
    config::set_prefetch_size(4);
    config::set_error_samples_mode(ErrorSamplesMode::kReturn);
  }
};

}  // namespace mindspore::dataset
