#include "run.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <filesystem>

#include "input_arguments.h"
#include "loaded_model.h"
#include "npy.h"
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

void create_folder(const std::string& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error) fail("cannot create the folder {}: {}", quote(path), error.message());
}

}  // namespace

void run(const RunOptions& options) {
  LoadedModel model(options.model, options.engine);
  load_inputs(model, options.inputs);
  std::vector<mindspore::MSTensor> outputs;
  check(model.api().Predict(model.api().GetInputs(), &outputs));

  create_folder(options.output_folder);
  std::string report;
  for (size_t k = 0; k < outputs.size(); ++k) {
    const mindspore::MSTensor& output = outputs[k];
    const std::string file = text("output_{}.npy", k);
    report += text("{}  {}  {}\n  {}\n", file, printable(output.Name()), type_text(output.DataType(), output.Shape()),
                   save(output, std::filesystem::path(options.output_folder) / file));
  }
  print(report);
}

}  // namespace sporeling::cli
