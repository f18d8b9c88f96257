#include "run.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <numeric>

#include "input_arguments.h"
#include "loaded_model.h"
#include "npy.h"
#include "paths.h"
#include "text.h"

namespace sporeling::cli {
namespace {

constexpr size_t kValuesShown = 8;

std::string value_text(const ElementType& type, const char* element) {
  uint64_t bits = 0;
  std::memcpy(&bits, element, type.size);
  const size_t unused_bits = 64 - 8 * type.size;
  if (type.kind == ElementType::kBool) return bits != 0 ? "true" : "false";
  if (type.kind == ElementType::kUnsigned) return std::to_string(bits);
  if (type.kind == ElementType::kSigned)
    return std::to_string(static_cast<int64_t>(bits << unused_bits) >> unused_bits);
  return text("{:.6g}", number_at(type, element));
}

template <typename Spell>
std::string first_values(size_t count, const Spell& spell) {
  std::vector<std::string> values;
  for (size_t i = 0; i < std::min(count, kValuesShown); ++i) values.push_back(spell(i));
  if (count > kValuesShown) values.emplace_back("...");
  return count == 0 ? "(empty)" : join(values, " ");
}

/// Returns its first values.
std::string save(const mindspore::MSTensor& output, const std::string& path) {
  if (output.DataType() == mindspore::DataType::kObjectTypeString) {
    const std::vector<std::string> strings = mindspore::MSTensor::TensorToStrings(output);
    write_npy(path, output.Shape(), strings);
    return first_values(strings.size(), [&](size_t i) { return quote(strings[i]); });
  }
  const std::string_view bytes(static_cast<const char*>(output.Data().get()), output.DataSize());
  write_npy(path, output.DataType(), output.Shape(), bytes);
  const ElementType& type = element_type(output.DataType());
  return first_values(bytes.size() / type.size, [&](size_t i) { return value_text(type, &bytes[i * type.size]); });
}

/// Scores that are not probabilities already are taken as logits.
void make_probabilities(std::span<double> scores) {
  const auto total = [&] { return std::accumulate(scores.begin(), scores.end(), 0.0); };
  const auto [least, most] = std::ranges::minmax(scores);
  if (least >= 0 && most <= 1 && std::abs(total() - 1) < 0.05) return;
  for (double& score : scores) score = std::exp(score - most);
  const double sum = total();
  for (double& score : scores) score /= sum;
}

std::string top_classes(const std::vector<mindspore::MSTensor>& outputs, const std::vector<std::string>& labels,
                        size_t count) {
  const auto output = std::ranges::find_if(outputs, [&](const mindspore::MSTensor& each) {
    const Shape& shape = each.Shape();
    const auto last = std::find_if(shape.rbegin(), shape.rend(), [](int64_t extent) { return extent != 1; });
    return last != shape.rend() && *last == std::ssize(labels);
  });
  if (output == outputs.end() || labels.empty())
    fail("there are {}, but no output has that many classes:\n{}", counted(labels.size(), "label"),
         port_table(ports_of(outputs)));
  std::vector<double> scores = numbers_of(*output);
  if (!std::ranges::all_of(scores, [](double score) { return score < INFINITY; }))
    fail("output {} is not finite", quote(output->Name()));
  std::vector<std::string> tables;
  for (size_t first = 0; first < scores.size(); first += labels.size()) {
    const std::span<double> row(&scores[first], labels.size());
    if (element_type(output->DataType()).kind == ElementType::kFloat) make_probabilities(row);
    std::vector<size_t> order(row.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](size_t i) { return row[i]; });
    order.resize(std::min(count, order.size()));
    std::string& table = tables.emplace_back();
    for (const size_t i : order) table += text("{:.4f}  {}\n", row[i], printable(labels[i]));
  }
  return join(tables, "\n");
}

void create_folder(const std::string& path) {
  std::error_code error;
  std::filesystem::create_directories(path_of(path), error);
  if (error) fail("cannot create the folder {}: {}", quote(path), error.message());
}

}  // namespace

void run(const RunOptions& options) {
  LoadedModel model(options.model, options.engine);
  const std::vector<std::string> labels =
      options.labels.empty() ? std::vector<std::string>() : read_labels(options.labels);
  load_inputs(model, options.inputs, [&](const std::string& path, const Port& input) {
    return is_image_file(path) || is_sound_file(path) ? read_media(path, input, options.preparation) : read_npy(path);
  });
  std::vector<mindspore::MSTensor> outputs;
  check(model.api().Predict(model.api().GetInputs(), &outputs));

  create_folder(options.output_folder);
  std::string report;
  for (size_t k = 0; k < outputs.size(); ++k) {
    const mindspore::MSTensor& output = outputs[k];
    const std::string file = text("output_{}.npy", k);
    report += text("{}  {}  {}\n  {}\n", file, printable(output.Name()), type_text(output.DataType(), output.Shape()),
                   save(output, (path_of(options.output_folder) / file).string()));
  }
  print(options.labels.empty() ? report : top_classes(outputs, labels, options.top));
}

}  // namespace sporeling::cli
