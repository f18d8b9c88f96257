#include <algorithm>

#include "../convert.h"
#include "../key.h"
#include "../text.h"
#include "converter_config.h"
#include "flags.h"

namespace sporeling::cli {
namespace {

constexpr Flag kFlags[] = {
    {"fmk", "", "The source's format: ONNX, TFLITE, MINDIR or MSLITE"},
    {"modelFile", "", "The source"},
    {"outputFile", "", "The result, to which .ms is added"},
    {"configFile", "", "An INI file, which may ask for quantization"},
    {"inputShape", "", "Fixes the inputs' sizes, as in a:1,3,224,224;b:1,8"},
    {"inputDataFormat", "",
     "NHWC or NCHW, for inputs of four axes. MINDIR gets NHWC by default, and the rest keep theirs"},
    {"outputDataFormat", "", "The same for the outputs, which keep theirs by default"},
    {"inputDataType", "DEFAULT",
     "INT64 keeps int64 inputs, which otherwise become int32. With FULL_QUANT, INT8 or UINT8 replaces float"},
    {"outputDataType", "DEFAULT", "The same for the outputs"},
    {"fp16", "off", "on stores the weights as float16"},
    {"infer", "false", "Runs both models on made-up inputs, and prints the difference"},
    {"optimize", "general", "general or none, which give the same file"},
    {"optimizeTransformer", "false", "Changes nothing: attention is fused when a model loads"},
    {"decryptKey", "", "The source's key, in hexadecimal"},
    {"decryptMode", "AES-GCM", "AES-GCM or AES-CBC"},
    {"encryption", "", "true or false. By default, whether there is an encryptKey"},
    {"encryptKey", "", "The result's key for AES-GCM, in hexadecimal"},
    {"saveType", "MINDIR_LITE", "", "only .ms is written; Sporeling loads .mindir and the other sources as they are"},
    {"trainModel", "false", "",
     "load a training graph's .mindir as it is, or give a model for inference to `sporeling train`"},
    {"weightFile", "", "", "it belongs to a Caffe model; convert that to ONNX first"},
    {"device", "", "", "the result runs on the CPU; leave the flag out"},
};

void check_framework(const std::string& name) {
  if (name == "TF")
    fail("--fmk=TF is not supported: convert the model with tf2onnx or TensorFlow's TFLiteConverter first");
  if (name == "CAFFE") fail("--fmk=CAFFE is not supported: convert the model to ONNX first, with caffe2onnx for one");
  if (name == "PYTORCH")
    fail("--fmk=PYTORCH is not supported: export the model with torch.onnx.export, and use --fmk=ONNX");
  if (name == "OM")
    fail("--fmk=OM is not supported: it is compiled for Ascend, so use the model that it was made from");
}

mindspore::Format format_of(const Flags& flags, std::string_view name, mindspore::Format fallback) {
  const std::string& format = flags.one_of(name, {"", "NHWC", "NCHW"});
  return format.empty() ? fallback : format == "NHWC" ? mindspore::NHWC : mindspore::NCHW;
}

/// Whether int64 becomes int32. The other types choose how a quantized model meets its caller, which only full
/// quantization can change: it gives `of_floats` to set.
bool narrows(const Flags& flags, std::string_view name, const std::vector<mindspore::MSTensor>& ports,
             mindspore::DataType* of_floats) {
  using enum mindspore::DataType;
  const std::string& type = flags.one_of(name, {"DEFAULT", "FLOAT", "INT8", "UINT8", "INT32", "INT64"});
  const mindspore::DataType wanted = type == "FLOAT"  ? kNumberTypeFloat32
                                     : type == "INT8" ? kNumberTypeInt8
                                                      : kNumberTypeUInt8;
  if (of_floats != nullptr && type.ends_with("INT8")) *of_floats = wanted;
  for (const mindspore::MSTensor& port : ports) {
    if (of_floats != nullptr && port.DataType() == kNumberTypeFloat32) continue;
    const bool is_real = port.DataType() == kNumberTypeFloat32 || !port.QuantParams().empty();
    if (!is_real || port.DataType() == wanted || type == "DEFAULT" || type == "INT32" || type == "INT64") continue;
    fail("--{}={} is not supported for {}, which is {}: leave the flag out to keep its type", name, type,
         quote(port.Name()), element_type(port.DataType()).name);
  }
  return type != "INT64";
}

void run(const Flags& flags) {
  check_framework(flags.required("fmk"));
  const bool is_mindir = flags.one_of("fmk", {"ONNX", "TFLITE", "MINDIR", "MSLITE"}) == "MINDIR";
  flags.one_of("optimize", {"general", "none"});
  const std::string& output = flags.required("outputFile");
  ConvertJob job{.model = flags.required("modelFile"),
                 .output = output.ends_with(".ms") ? output : output + ".ms",
                 .compares = flags.is_set("infer")};
  if (const std::string& config = flags.string("configFile"); !config.empty()) read_converter_config(config, job);
  job.engine.key = parse_key(flags.string("decryptKey"), "--decryptKey");
  job.engine.key_mode = flags.one_of("decryptMode", {"AES-GCM", "AES-CBC"});
  ConvertOptions& options = job.options;
  const std::string& encrypts = flags.one_of("encryption", {"", "true", "false"});
  if (encrypts != "false")
    options.key =
        parse_key(encrypts == "true" ? flags.required("encryptKey") : flags.string("encryptKey"), "--encryptKey");
  options.fp16 = flags.one_of("fp16", {"on", "off"}) == "on";
  options.input_format = format_of(flags, "inputDataFormat", is_mindir ? mindspore::NHWC : mindspore::DEFAULT_FORMAT);
  options.output_format = format_of(flags, "outputDataFormat", mindspore::DEFAULT_FORMAT);

  LoadedModel model(job.model, job.engine);
  job.shapes = flags.named_shapes("inputShape", model.declared_inputs());
  if (is_mindir) {
    for (const Port& input : model.declared_inputs())
      options.input_names[input.name] = input.name.substr(input.name.find(':') + 1);
  }
  QuantizeOptions* full =
      job.quantization && job.quantization->mode == QuantizeOptions::Mode::kFull ? &*job.quantization : nullptr;
  options.int32_inputs =
      narrows(flags, "inputDataType", model.api().GetInputs(), full != nullptr ? &full->input_type : nullptr);
  options.int32_outputs =
      narrows(flags, "outputDataType", model.api().GetOutputs(), full != nullptr ? &full->output_type : nullptr);
  job.calibration.bare_format = options.input_format;
  convert(job, model);
  print("CONVERT RESULT SUCCESS:0\n");
}

}  // namespace
}  // namespace sporeling::cli

int main(int argc, char** argv) {
  using namespace sporeling::cli;
  return run_tool(argc, argv, "Writes a model as .ms, with the flags of MindSpore Lite's converter.", kFlags, run,
                  [] { return "CONVERT RESULT FAILED:-1 Common error code."; });
}
