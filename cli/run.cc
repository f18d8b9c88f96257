#include "run.h"

#include <algorithm>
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

double from_float16(uint64_t bits) {
  const int exponent = static_cast<int>(bits >> 10 & 0x1F);
  const double fraction = static_cast<double>(bits & 0x3FF) / 1024;
  double magnitude = exponent == 0 ? std::ldexp(fraction, -14) : std::ldexp(1 + fraction, exponent - 15);
  if (exponent == 0x1F) magnitude = fraction == 0 ? INFINITY : NAN;
  return bits & 0x8000 ? -magnitude : magnitude;
}

template <typename T>
T load(const char* element, size_t size = sizeof(T)) {
  T value{};
  std::memcpy(&value, element, size);
  return value;
}

std::string value_text(const ElementType& type, const char* element) {
  const auto bits = load<uint64_t>(element, type.size);
  const size_t unused_bits = 64 - 8 * type.size;
  if (type.kind == ElementType::kBool) return bits != 0 ? "true" : "false";
  if (type.kind == ElementType::kUnsigned) return std::to_string(bits);
  if (type.kind == ElementType::kSigned)
    return std::to_string(static_cast<int64_t>(bits << unused_bits) >> unused_bits);
  if (type.size == 2) return text("{:.6g}", from_float16(bits));
  return text("{:.6g}", type.size == 4 ? load<float>(element) : load<double>(element));
}

std::string first_values(const ElementType& type, std::string_view bytes) {
  const size_t count = bytes.size() / type.size;
  std::vector<std::string> values;
  for (size_t i = 0; i < std::min(count, kValuesShown); ++i) values.push_back(value_text(type, &bytes[i * type.size]));
  if (count > kValuesShown) values.emplace_back("...");
  return count == 0 ? "(empty)" : join(values, " ");
}

void create_folder(const std::string& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error) fail("cannot create the folder {}: {}", quote(path), error.message());
}

}  // namespace

void run(const RunOptions& options) {
  LoadedModel model(options.model, options.engine);
  for (const Port& output : ports_of(model.api().GetOutputs())) {
    if (output.type == mindspore::DataType::kNumberTypeBFloat16) {
      fail("output {} is bfloat16, which has no .npy type", quote(output.name));
    }
  }
  load_inputs(model, options.inputs);
  std::vector<mindspore::MSTensor> outputs;
  check(model.api().Predict(model.api().GetInputs(), &outputs));

  create_folder(options.output_folder);
  std::string report;
  for (size_t k = 0; k < outputs.size(); ++k) {
    const mindspore::MSTensor& output = outputs[k];
    const auto data = output.Data();
    const std::string_view bytes(static_cast<const char*>(data.get()), output.DataSize());
    const std::string file = text("output_{}.npy", k);
    write_npy(std::filesystem::path(options.output_folder) / file, output.DataType(), output.Shape(), bytes);
    report += text("{}  {}  {}\n  {}\n", file, printable(output.Name()), type_text(output.DataType(), output.Shape()),
                   first_values(element_type(output.DataType()), bytes));
  }
  print(report);
}

}  // namespace sporeling::cli
