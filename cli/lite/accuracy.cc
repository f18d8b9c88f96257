#include "accuracy.h"

#include <algorithm>
#include <cfloat>
#include <charconv>
#include <cmath>
#include <map>
#include <numeric>

#include "../text.h"
#include "flags.h"
#include "include/sporeling/text_files.h"

namespace sporeling::cli {
namespace {

using mindspore::MSTensor;

constexpr std::string_view kOpening = "================ Comparing Output data ================\n";
constexpr std::string_view kClosing = "=======================================================\n\n";

struct Expected {
  MSTensor output;
  Shape shape;
  std::vector<double> numbers;
  std::vector<std::string> strings;
};

/// For each output, a line "name rank extents...", and then a line of numbers or a line for each string.
class ExpectedFile {
 public:
  explicit ExpectedFile(const std::string& path) : path_(path) {
    check(ReadText(path, &content_));
    rest_ = content_;
  }

  std::map<std::string, Expected> read(mindspore::Model& model) {
    std::map<std::string, Expected> all;
    for (std::vector<std::string_view> header; !(header = next_words()).empty();) {
      const std::string name(header[0]);
      Expected expected{model.GetOutputByTensorName(name)};
      if (expected.output == nullptr)
        refuse(text("the model has no output {}; it has {}", quote(name),
                    printable(join(model.GetOutputTensorNames(), ", "))));
      if (header.size() < 2 || number<size_t>(header[1]) != header.size() - 2)
        refuse("expected a name, a rank and that many extents");
      for (const std::string_view extent : std::span(header).subspan(2))
        expected.shape.push_back(number<uint32_t>(extent));
      const double count =
          std::accumulate(expected.shape.begin(), expected.shape.end(), 1.0, std::multiplies<double>());
      if (expected.output.DataType() == mindspore::DataType::kObjectTypeString) {
        while (static_cast<double>(expected.strings.size()) < count && !rest_.empty())
          expected.strings.emplace_back(next_line());
      } else if (count > 0) {
        for (const std::string_view word : next_words()) expected.numbers.push_back(number<double>(word));
        if (static_cast<double>(expected.numbers.size()) != count)
          refuse(text("expected {} numbers, not {}", count, expected.numbers.size()));
      }
      all.emplace(name, std::move(expected));
    }
    for (const std::string& name : model.GetOutputTensorNames()) {
      if (!all.contains(name)) fail("{} lacks the output {}", quote(path_), quote(name));
    }
    return all;
  }

 private:
  [[noreturn]] void refuse(const std::string& cause) const { fail("line {} of {}: {}", line_, quote(path_), cause); }

  std::string_view next_line() {
    const std::string_view line = rest_.substr(0, rest_.find('\n'));
    rest_.remove_prefix(std::min(line.size() + 1, rest_.size()));
    ++line_;
    return line;
  }

  /// Of the next line that has any.
  std::vector<std::string_view> next_words() {
    std::vector<std::string_view> words;
    while (words.empty() && !rest_.empty()) words = split(next_line(), " \t");
    return words;
  }

  template <typename T>
  T number(std::string_view word) const {
    T value = 0;
    const auto [end, error] = std::from_chars(word.data() + (word[0] == '+' ? 1 : 0), word.data() + word.size(), value);
    if (error != std::errc() || end != word.data() + word.size() || !std::isfinite(value))
      refuse(text("{} is not a finite number", quote(word.substr(0, 40))));
    return value;
  }

  std::string path_;
  std::string content_;
  std::string_view rest_;
  size_t line_ = 0;
};

Shape without_last_ones(Shape shape) {
  while (!shape.empty() && shape.back() == 1) shape.pop_back();
  return shape;
}

double cosine_of(const std::vector<double>& a, const std::vector<double>& b) {
  const auto dot = [](const std::vector<double>& x, const std::vector<double>& y) {
    return std::inner_product(x.begin(), x.end(), y.begin(), 0.0);
  };
  const double sizes = std::sqrt(dot(a, a) * dot(b, b));
  return sizes > 0 ? dot(a, b) / sizes : a == b ? 1 : 0;
}

}  // namespace

double bias_of(const std::vector<double>& got, const std::vector<double>& expected) {
  double sum = 0;
  double count = 0;
  for (size_t i = 0; i < got.size(); ++i) {
    const double error = std::abs(got[i] - expected[i]);
    const double size = std::abs(expected[i]);
    if (error <= (size < FLT_EPSILON ? 1e-5 : 1e-8 + 1e-5 * size)) continue;
    sum += size < FLT_EPSILON ? error : error / size;
    ++count;
  }
  return count > 0 ? sum / count : 0;
}

void check_accuracy(mindspore::Model& model, const std::string& path, const Thresholds& thresholds) {
  constexpr size_t kShown = 50;
  const std::map<std::string, Expected> all = ExpectedFile(path).read(model);
  print(kOpening);
  double bias = 0;
  double cosine = 0;
  double count = 0;
  for (const auto& [name, expected] : all) {
    if (expected.output.DataType() == mindspore::DataType::kObjectTypeString) {
      if (MSTensor::TensorToStrings(expected.output) != expected.strings)
        fail("the strings of {} are not the expected ones", quote(name));
      continue;
    }
    if (without_last_ones(expected.shape) != without_last_ones(expected.output.Shape())) {
      fail("{} has the shape {}, not {}", quote(name), shape_text(expected.output.Shape()), shape_text(expected.shape));
    }
    const std::vector<double> got = numbers_of(expected.output);
    if (!std::ranges::all_of(got, [](double x) { return std::isfinite(x); }))
      fail("Output tensor has nan or inf data, compare fail: {}", quote(name));
    std::string shown;
    for (size_t i = 0; i < std::min(got.size(), kShown); ++i) shown += text("{:g} ", got[i]);
    const double own = 100 * bias_of(got, expected.numbers);
    print(text("Data of node {0} : {1}\nMean bias of node/tensor {0} : {2:g}%\n", printable(name), shown, own));
    bias += own;
    cosine += cosine_of(got, expected.numbers);
    ++count;
  }
  bias = count > 0 ? bias / count : 0;
  cosine = count > 0 ? cosine / count : 1;
  print(text("Mean bias of all nodes/tensors: {:g}%\n{}", bias, kClosing));
  if (bias > thresholds.bias) fail("Mean bias of all nodes/tensors is too big: {:g}%", bias);
  if (thresholds.cosine < -1) return;
  print(text("{}Cosine distance of all nodes/tensors: {:.15g}\n{}", kOpening, cosine, kClosing));
  if (cosine < thresholds.cosine) fail("Mean cosine distance of all nodes/tensors is too small: {:g}", cosine);
}

}  // namespace sporeling::cli
