#include "convert.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <filesystem>

#include "files.h"
#include "made_up_inputs.h"
#include "paths.h"
#include "quantize_report.h"
#include "reordered.h"
#include "table.h"
#include "text.h"
#include "timing.h"

namespace sporeling::cli {
namespace {

using mindspore::MSTensor;

mindspore::ModelType type_of(const std::string& path) {
  std::string extension = path_of(path).extension().string();
  for (char& letter : extension) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  if (extension != ".ms" && extension != ".onnx")
    fail("cannot tell what to write from {}: end it in .ms or .onnx", quote(path));
  return extension == ".ms" ? mindspore::kMindIR_Lite : mindspore::kONNX;
}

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

void copy_inputs(std::vector<MSTensor> sources, mindspore::Model& to, mindspore::Format format) {
  std::vector<MSTensor> inputs = to.GetInputs();
  // A training graph is written without its labels.
  if (sources.size() > inputs.size())
    std::erase_if(sources,
                  [&](const MSTensor& each) { return std::ranges::count(inputs, each.Name(), &MSTensor::Name) == 0; });
  std::vector<Shape> shapes;
  shapes.reserve(inputs.size());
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
  copy_inputs(model.api().GetInputs(), converted, options.input_format);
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

/// Leaves a sample in the model's inputs, if there is any.
QuantizeReport quantize(LoadedModel& model, const ConvertJob& job, const ConvertOptions& options,
                        QuantizeOptions quantization, mindspore::Buffer& bytes) {
  if (!job.calibration.paths.empty()) {
    std::vector<Port> inputs = model.declared_inputs();
    for (Port& input : inputs) {
      if (options.input_shapes.contains(input.name)) input.shape = options.input_shapes.at(input.name);
    }
    quantization.samples = read_samples(model, inputs, job.calibration);
    copy_inputs(quantization.samples[0], model.api(), mindspore::DEFAULT_FORMAT);
  } else if (job.compares) {
    run_sample(model, job, options);
    quantization.samples = {model.api().GetInputs()};
    quantization.bias_correction = false;
  }
  QuantizeReport report;
  check(QuantizeModel(model.api(), options, quantization, &bytes, &report));
  return report;
}

std::string gains(LoadedModel& model, mindspore::Model& converted, const ConvertJob& job, size_t size) {
  std::vector<Row> rows = {{"", "Source", "Quantized"}};
  std::error_code error;
  if (const uintmax_t before = std::filesystem::file_size(path_of(job.model), error); !error)
    rows.push_back({"Size", byte_size(before), byte_size(size),
                    text("{:.2f} of it", static_cast<double>(size) / static_cast<double>(before))});
  if (job.compares) {
    constexpr Budget kBudget = {.seconds = 0.3};
    copy_inputs(model.api().GetInputs(), converted, job.options.input_format);
    const double before = time_runs(model.api(), kBudget).p50;
    const double after = time_runs(converted, kBudget).p50;
    rows.push_back(
        {"Latency", text("{:.3f} ms", before), text("{:.3f} ms", after), text("{:.2f} times as fast", before / after)});
  }
  return "\n" + table(std::move(rows), "<>><");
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
  QuantizeReport quantized;
  if (job.quantization) {
    quantized = quantize(model, job, options, *job.quantization, bytes);
    notes = quantized.notes;
  } else {
    check(Convert(model.api(), options, &bytes, &notes));
  }
  mindspore::Model converted;
  check(converted.Build(bytes.Data(), bytes.DataSize(), options.type, context_for(job.engine), options.key,
                        options.mode, ""));

  std::string report = text("Wrote {}, {}\n\nInputs\n{}", quote(job.output), byte_size(bytes.DataSize()),
                            port_table(ports_of(converted.GetInputs())));
  if (job.quantization) {
    report += gains(model, converted, job, bytes.DataSize()) +
              quantize_report(quantized, job.calibration.paths.empty() && job.inputs.empty());
  } else if (job.compares) {
    report += compare(model, converted, job, options);
  }
  replace_file(job.output, {{static_cast<const char*>(bytes.Data()), bytes.DataSize()}});
  if (!job.nodes_file.empty()) replace_file(job.nodes_file, {nodes_as_csv(quantized)});
  for (const std::string& note : notes) print_message(note);
  print(report);
}

}  // namespace sporeling::cli
