#include "api/writing.h"

#include "api/failure.h"
#include "api/sources.h"
#include "api/train/training.h"

namespace sporeling::api {

namespace {

using mindspore::kLiteParamInvalid;

std::optional<bool> has_channels_last(mindspore::Format format) {
  if (format == mindspore::DEFAULT_FORMAT) return std::nullopt;
  if (format != mindspore::NCHW && format != mindspore::NHWC)
    refuse(kLiteParamInvalid, "a layout must be NCHW or NHWC");
  return format == mindspore::NHWC;
}

}  // namespace

Writing::Writing(const BuiltModel& model, const ConvertOptions& given) {
  if (given.type != mindspore::kMindIR && given.type != mindspore::kMindIR_Lite && given.type != mindspore::kONNX) {
    refuse(kLiteParamInvalid, "only kMindIR, kMindIR_Lite and kONNX can be written");
  }
  options = {.format = given.type == mindspore::kONNX ? WriteOptions::Format::kOnnx : WriteOptions::Format::kMs,
             .halves_weights = given.fp16,
             .outputs = given.outputs,
             .input_names = given.input_names,
             .inputs_have_channels_last = has_channels_last(given.input_format),
             .outputs_have_channels_last = has_channels_last(given.output_format),
             .narrows_inputs = given.int32_inputs,
             .narrows_outputs = given.int32_outputs,
             .secret = secret_of(given.key, given.mode)};
  for (const auto& [name, shape] : given.input_shapes) options.shapes[name] = Shape(shape);
  graph = model.is_trainable() ? model.trainable().inference_graph() : model.file_graph();
  // Naming the outputs leaves the labels out.
  for (size_t i = 0; model.is_trainable() && given.outputs.empty() && i < graph.outputs.size(); ++i)
    options.outputs.push_back(graph.outputs[i].name);
}

void fill(mindspore::Buffer& buffer, const std::string& bytes) {
  if (!buffer.SetData(bytes.data(), bytes.size())) throw std::bad_alloc();
}

}  // namespace sporeling::api
