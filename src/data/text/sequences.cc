#include "data/core/boundary.h"
#include "data/text/strings.h"
#include "include/dataset/text.h"

namespace sporeling::data {
namespace {

int64_t length_of(const Tensor& lists, int most_axes) {
  const int rank = lists.shape().rank();
  expect(rank >= 1 && rank <= most_axes, "the input must be a list", most_axes > 1 ? " or a batch of them" : "",
         ", but is ", lists.type());
  return lists.shape().back();
}

Tensor shortened(const Tensor& lists, int64_t length) {
  Shape shape = lists.shape();
  shape.back() = std::min(shape.back(), length);
  return pad_end(lists, shape, nullptr);
}

using Pad = std::pair<std::string, int32_t>;

void add_ngrams(Strings words, int32_t n, const Pad& left, const Pad& right, const std::string& separator,
                Strings& all) {
  words.insert(words.begin(), std::min(left.second, n - 1), left.first);
  words.insert(words.end(), std::min(right.second, n - 1), right.first);
  if (std::ssize(words) < n) all.emplace_back();
  for (int64_t first = 0; first + n <= std::ssize(words); ++first) {
    std::string& joined = all.emplace_back(words[first]);
    for (int64_t i = 1; i < n; ++i) joined += separator + words[first + i];
  }
}

}  // namespace
}  // namespace sporeling::data

namespace mindspore::dataset::text {

using namespace sporeling::data;
using sporeling::Shape;
using sporeling::Tensor;

AddToken::AddToken(const std::string& token, bool begin)
    : TensorTransform(transform("AddToken", [&] {
        return on_columns([=](const Tensor& lists) {
          const int64_t length = length_of(lists, 2);
          const Strings words = strings_of(lists);
          Shape shape = lists.shape();
          ++shape.back();
          Strings longer(sporeling::element_count(shape), token);
          for (int64_t i = 0; i < std::ssize(words); ++i) longer[i + i / length + (begin ? 1 : 0)] = words[i];
          return Tensor::of_strings(shape, std::move(longer));
        });
      })) {}

Ngram::Ngram(const std::vector<int32_t>& ngrams, const Pad& left_pad, const Pad& right_pad,
             const std::string& separator)
    : TensorTransform(transform("Ngram", [&] {
        check(!ngrams.empty(), "no n is given");
        for (const int32_t n : ngrams) within(n, 1, kLargest, "each n");
        for (const Pad& pad : {left_pad, right_pad}) within(pad.second, 0, kLargest, "a pad's width");
        return on_columns([=](const Tensor& words) {
          length_of(words, 1);
          Strings all;
          for (const int32_t n : ngrams) add_ngrams(strings_of(words), n, left_pad, right_pad, separator, all);
          return list_of(std::move(all));
        });
      })) {}

SlidingWindow::SlidingWindow(int32_t width, int32_t axis)
    : TensorTransform(transform("SlidingWindow", [&] {
        within(width, 1, kLargest, "the width");
        within(axis, -1, 0, "the axis");
        return on_columns([=](const Tensor& list) {
          const int64_t count = length_of(list, 1) - width + 1;
          if (count <= 0) return shortened(list, 0);
          std::vector<int64_t> indices(count * width);
          for (int64_t i = 0; i < std::ssize(indices); ++i) indices[i] = i / width + i % width;
          return gather(list, 0, indices).reshaped({count, width});
        });
      })) {}

ToNumber::ToNumber(DataType data_type)
    : TensorTransform(transform("ToNumber", [&] {
        const sporeling::DType dtype = dtype_of(data_type);
        check(is_float(dtype) || is_integer(dtype), "the type must be a number's, but is ", dtype);
        return on_columns([=](const Tensor& texts) {
          Tensor numbers({dtype, texts.shape()});
          std::byte* next = numbers.bytes();
          for (const std::string& text : strings_of(texts))
            next = std::copy_n(parse_number(text, dtype).bytes(), size_of(dtype), next);
          return numbers;
        });
      })) {}

Truncate::Truncate(int32_t max_seq_len)
    : TensorTransform(transform("Truncate", [&] {
        within(max_seq_len, 1, INT32_MAX, "the length");
        return on_columns([=](const Tensor& lists) {
          return length_of(lists, 2) > max_seq_len ? shortened(lists, max_seq_len) : lists;
        });
      })) {}

TruncateSequencePair::TruncateSequencePair(int32_t max_length)
    : TensorTransform(transform("TruncateSequencePair", [&]() -> Step {
        within(max_length, 0, INT32_MAX, "the length");
        return [=](Row& row, Random&) {
          expect_columns(row, 2);
          const int64_t first = length_of(row[0], 1);
          row[1] =
              shortened(row[1], std::min(length_of(row[1], 1), std::max<int64_t>(max_length / 2, max_length - first)));
          row[0] = shortened(row[0], max_length - row[1].count());
        };
      })) {}

}  // namespace mindspore::dataset::text
