#include "convert.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <filesystem>

#include "files.h"
#include "made_up_inputs.h"
#include "table.h"
#include "text.h"

namespace sporeling::cli {
namespace {

using mindspore::MSTensor;

mindspore::ModelType type_of(const std::string& path) {
  std::string extension = std::filesystem::path(path).extension();
  for (char& letter : extension) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  if (extension != ".ms" && extension != ".onnx")
    fail("cannot tell what to write from {}: end it in .ms or .onnx", quote(path));
  return extension == ".ms" ? mindspore::kMindIR_Lite : mindspore::kONNX;
}

/// A tensor of the model as the converted one has it.
struct Reordered {
  Reordered(const MSTensor& tensor, mindspore::Format wanted) : shape(tensor.Shape()) {
    if (shape.size() != 4 || wanted == mindspore::DEFAULT_FORMAT || wanted == tensor.format()) return;
    const bool to_last = wanted == mindspore::NHWC;
    rows = to_last ? shape[1] : shape[1] * shape[2];
    columns = to_last ? shape[2] * shape[3] : shape[3];
    std::rotate(shape.begin() + 1, shape.begin() + (to_last ? 2 : 3), shape.end());
  }

  /// Where the element at `position` in the converted tensor comes from.
  int64_t source_of(int64_t position) const {
    const int64_t within = position % (rows * columns);
    return position - within + within % rows * columns + within / rows;
  }

  Shape shape;
  int64_t rows = 1;  ///< Each image is a matrix that is transposed.
  int64_t columns = 1;
};

/// Runs the model on the given samples, or on made-up ones at the first size that it takes.
void run_sample(LoadedModel& model, const ConvertJob& job, const ConvertOptions& options) {
  if (!job.inputs.empty()) {
    load_inputs(model, job.inputs);
    return check(model.api().Predict());
  }
  mindspore::Status status;
  for (const int64_t open_extent : {64, 224, 1}) {
    std::vector<Shape> shapes;
    for (const Port& input : model.declared_inputs()) {
      Shape& shape = shapes.emplace_back(options.input_shapes.contains(input.name) ? options.input_shapes.at(input.name)
                                                                                   : input.shape);
      for (size_t axis = 0; axis < shape.size(); ++axis)
        shape[axis] = shape[axis] >= 0 ? shape[axis] : axis == 0 ? 1 : open_extent;
    }
    status = model.api().Resize(model.api().GetInputs(), shapes);
    if (status) make_up_inputs(model.api());
    if (status) status = model.api().Predict();
    if (status) return;
  }
  fail("the model does not run on made-up inputs, so give samples with --input, or --no-compare: {}",
       status.GetErrDescription());
}

void copy_inputs(mindspore::Model& from, mindspore::Model& to, mindspore::Format format) {
  std::vector<MSTensor> inputs = to.GetInputs();
  std::vector<Shape> shapes;
  shapes.reserve(inputs.size());
  const std::vector<MSTensor> sources = from.GetInputs();
  for (const MSTensor& source : sources) shapes.push_back(Reordered(source, format).shape);
  check(to.Resize(inputs, shapes));
  auto next = sources.begin();
  for (MSTensor& input : inputs) {
    const MSTensor& source = *next++;
    if (source.DataType() == mindspore::DataType::kObjectTypeString) {
      set_strings(input, MSTensor::TensorToStrings(source));
      continue;
    }
    const Reordered reordered(source, format);
    const size_t size = element_type(input.DataType()).size;
    const size_t step = element_type(source.DataType()).size;
    const std::span<char> bytes = writable_bytes(input);
    const auto* elements = static_cast<const char*>(source.Data().get());
    for (int64_t i = 0; i < input.ElementNum(); ++i)
      std::memcpy(&bytes[i * size], elements + reordered.source_of(i) * step, size);
  }
}

/// The L2 norm of the difference, over that of the model's output.
double distance(const MSTensor& expected, const MSTensor& got, mindspore::Format format) {
  if (expected.DataType() == mindspore::DataType::kObjectTypeString) {
    return MSTensor::TensorToStrings(expected) == MSTensor::TensorToStrings(got) ? 0 : INFINITY;
  }
  const Reordered reordered(expected, format);
  if (reordered.shape != got.Shape()) return INFINITY;
  const std::vector<double> before = numbers_of(expected);
  const std::vector<double> after = numbers_of(got);
  double error = 0;
  double size = 0;
  for (int64_t i = 0; i < std::ssize(after); ++i) {
    const double wanted = before[reordered.source_of(i)];
    if (std::isfinite(wanted)) size += wanted * wanted;
    if (wanted != after[i] && !(std::isnan(wanted) && std::isnan(after[i]))) error += std::pow(wanted - after[i], 2);
  }
  return error == 0 ? 0 : std::sqrt(error / size);
}

std::string compare(LoadedModel& model, mindspore::Model& converted, const ConvertJob& job,
                    const ConvertOptions& options) {
  run_sample(model, job, options);
  copy_inputs(model.api(), converted, options.input_format);
  check(converted.Predict());
  const std::vector<MSTensor> expected = model.api().GetOutputs();
  const std::vector<MSTensor> got = converted.GetOutputs();
  std::vector<Row> rows;
  rows.reserve(got.size());
  for (size_t i = 0; i < got.size(); ++i)
    rows.push_back({got[i].Name(), text("{:.1e}", distance(expected[i], got[i], options.output_format))});
  return text("\nRelative L2 difference from the source, on {} inputs\n{}",
              job.inputs.empty() ? "made-up" : "the given", table(std::move(rows), "<>", "  "));
}

}  // namespace

void convert(const ConvertJob& job, LoadedModel& model) {
  ConvertOptions options = job.options;
  options.type = type_of(job.output);
  const std::vector<std::optional<Shape>> shapes = match_shapes(model.declared_inputs(), job.shapes);
  for (size_t i = 0; i < shapes.size(); ++i) {
    if (const std::optional<Shape>& shape = shapes[i]) options.input_shapes[model.declared_inputs()[i].name] = *shape;
  }
  mindspore::Buffer bytes;
  std::vector<std::string> notes;
  check(Convert(model.api(), options, &bytes, &notes));
  mindspore::Model converted;
  check(converted.Build(bytes.Data(), bytes.DataSize(), options.type, context_for(job.engine), options.key,
                        options.mode, ""));

  std::string report = text("Wrote {}, {}\n\nInputs\n{}", quote(job.output), byte_size(bytes.DataSize()),
                            port_table(ports_of(converted.GetInputs())));
  if (job.compares) report += compare(model, converted, job, options);
  replace_file(job.output, {{static_cast<const char*>(bytes.Data()), bytes.DataSize()}});
  for (const std::string& note : notes) print_message(note);
  print(report);
}

}  // namespace sporeling::cli
