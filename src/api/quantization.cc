#include "api/data_types.h"
#include "api/failure.h"
#include "api/model_access.h"
#include "api/tensor_impl.h"
#include "api/writing.h"
#include "quantize/quantize.h"

namespace sporeling {

namespace {

using api::refuse;
using mindspore::kLiteParamInvalid;

std::optional<DType> byte_type(mindspore::DataType type) {
  const std::optional<DType> dtype = api::to_dtype(type);
  if (dtype != DType::kF32 && dtype != DType::kI8 && dtype != DType::kU8)
    refuse(kLiteParamInvalid, "inputs and outputs can be float32, int8 or uint8");
  return dtype == DType::kF32 ? std::nullopt : dtype;
}

quantize::Settings settings_of(const QuantizeOptions& options) {
  const bool is_signed = options.weight_type < mindspore::kQuantDataTypeUInt1;
  return {.mode = static_cast<quantize::Mode>(options.mode),
          .bits = options.weight_type % mindspore::kQuantDataTypeUInt1 + 1,
          .is_signed = is_signed,
          .weight_error = options.weight_error,
          .by_channel = options.per_channel,
          .by_row = options.per_row,
          .corrects_bias = options.bias_correction,
          .calibration = static_cast<quantize::Calibration>(options.calibration),
          .max_error = options.max_error,
          .skipped = options.skipped_nodes,
          .least_weights = options.least_weights,
          .least_channels = options.least_channels,
          .input_type = byte_type(options.input_type),
          .output_type = byte_type(options.output_type)};
}

Tensor sample_of(const mindspore::MSTensor& given) {
  if (given == nullptr || (given.ElementNum() != 0 && given.impl()->bytes() == nullptr))
    refuse(mindspore::kLiteInputTensorError, "a sample has no data");
  const api::TensorImpl& tensor = *given.impl();
  if (const std::optional<DType> dtype = api::to_dtype(tensor.type))
    return Tensor::copy_of({*dtype, Shape(tensor.shape)}, tensor.bytes());
  std::vector<std::string> strings = tensor.strings();
  const Shape shape = tensor.text_size ? Shape(tensor.shape) : Shape{std::ssize(strings)};
  return Tensor::of_strings(shape, std::move(strings));
}

QuantizeReport report_of(const quantize::QuantizedModel& model) {
  QuantizeReport report = {
      .measured_samples = model.measured_samples, .were_held_out = model.were_held_out, .notes = model.written.notes};
  for (size_t i = 0; i < model.distances.size(); ++i)
    report.outputs.push_back({model.output_names[i], model.distances[i].whole, model.distances[i].worst_channel});
  for (const auto& [name, bits, error] : model.layers) report.nodes.push_back({name, bits, error});
  for (const auto& [name, note] : model.byte_ports)
    report.byte_ports.push_back({name, note.scales[0], static_cast<int>(note.zero_points[0])});
  return report;
}

}  // namespace

std::string api::quantized_file(const BuiltModel& model, const ConvertOptions& conversion,
                                const QuantizeOptions& options, QuantizeReport* report) {
  const Writing writing(model, conversion);
  if (options.per_row && conversion.type == mindspore::kONNX)
    refuse(kLiteParamInvalid, "ONNX cannot give each row of data its own range");
  std::vector<quantize::Sample> samples;
  for (const std::vector<mindspore::MSTensor>& given : options.samples) {
    quantize::Sample& sample = samples.emplace_back();
    for (const mindspore::MSTensor& tensor : given) sample.push_back(sample_of(tensor));
  }
  SessionOptions running = model.options();
  running.is_cancelled = options.cancel;
  quantize::QuantizedModel quantized =
      quantize_model(writing.graph, writing.options, settings_of(options), samples, running);
  if (report != nullptr) *report = report_of(quantized);
  return std::move(quantized.written.bytes);
}

mindspore::Status QuantizeModel(const mindspore::Model& model, const ConvertOptions& conversion,
                                const QuantizeOptions& options, mindspore::Buffer* quantized, QuantizeReport* report) {
  return api::status_of([&] {
    mindspore::Buffer& buffer = api::non_null(quantized, "the buffer");
    api::fill(buffer, api::quantized_file(api::ModelAccess(model).to_read(), conversion, options, report));
  });
}

}  // namespace sporeling
