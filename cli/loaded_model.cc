#include "loaded_model.h"

#include <algorithm>
#include <memory>

#include "include/api/context.h"
#include "include/sporeling/inspect.h"
#include "stopwatch.h"
#include "table.h"
#include "text.h"

namespace sporeling::cli {

std::vector<Port> ports_of(const std::vector<mindspore::MSTensor>& tensors) {
  std::vector<Port> ports;
  ports.reserve(tensors.size());
  for (const mindspore::MSTensor& tensor : tensors) ports.push_back({tensor.Name(), tensor.DataType(), tensor.Shape()});
  return ports;
}

std::string port_table(const std::vector<Port>& ports) {
  std::vector<Row> rows;
  rows.reserve(ports.size());
  for (const Port& port : ports) {
    rows.push_back({port.name, std::string(element_type(port.type).name), shape_text(port.shape)});
  }
  return table(std::move(rows), "<<<", "  ");
}

std::span<char> writable_bytes(mindspore::MSTensor& tensor) {
  const size_t size = tensor.DataSize();
  auto* data = static_cast<char*>(tensor.MutableData());
  if (data == nullptr && size > 0) fail("out of memory: {} takes {}", quote(tensor.Name()), byte_size(size));
  return {data, size};
}

std::vector<double> numbers_of(const mindspore::MSTensor& tensor) {
  const ElementType& type = element_type(tensor.DataType());
  const auto* elements = static_cast<const char*>(tensor.Data().get());
  std::vector<double> numbers(tensor.ElementNum());
  for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = number_at(type, elements + i * type.size);
  return numbers;
}

void set_strings(mindspore::MSTensor& tensor, const std::vector<std::string>& strings) {
  const std::unique_ptr<mindspore::MSTensor> packed(mindspore::MSTensor::StringsToTensor("", strings));
  if (!packed) fail("the strings for {} take too much memory", quote(tensor.Name()));
  tensor.SetShape(packed->Shape());
  std::ranges::copy(writable_bytes(*packed), writable_bytes(tensor).begin());
}

void check(const mindspore::Status& status) {
  if (status.IsError()) fail("{}", status.GetErrDescription());
}

std::string engine_text(const Engine& engine) {
  return text("{}, {}, {}", printable(engine.instruction_set), engine.precision, counted(engine.threads, "thread"));
}

std::shared_ptr<mindspore::Context> context_for(const EngineOptions& options) {
  auto context = std::make_shared<mindspore::Context>();
  context->SetThreadNum(options.threads);
  if (options.device == "gpu") {
    const auto gpu = std::make_shared<mindspore::GPUDeviceInfo>();
    gpu->SetDeviceID(options.device_id);
    gpu->SetEnableFP16(options.precision == "fp16");
    context->MutableDeviceInfo().push_back(gpu);
  } else {
    const auto cpu = std::make_shared<mindspore::CPUDeviceInfo>();
    cpu->SetEnableFP16(options.precision == "bf16");
    context->MutableDeviceInfo().push_back(cpu);
  }
  context->SetThreadAffinity(options.affinity_mode);
  if (!options.cores.empty()) context->SetThreadAffinity(options.cores);
  return context;
}

LoadedModel::LoadedModel(const std::string& path, const EngineOptions& options) {
  const std::shared_ptr<mindspore::Context> context = context_for(options);
  if (!options.config.empty()) check(model_.LoadConfig(options.config));
  check(ChooseSignature(model_, options.signature));
  const Stopwatch stopwatch;
  check(model_.Build(path, mindspore::kUnknownType, context, options.key, options.key_mode, options.crypto_library));
  load_seconds_ = stopwatch.seconds();
  threads_ = context->GetThreadNum();
  declared_inputs_ = ports_of(model_.GetInputs());
  ModelSummary summary;
  check(Summarize(model_, &summary));
  for (size_t i = 0; i < declared_inputs_.size(); ++i) declared_inputs_[i].shape = summary.declared_shapes[i];
}

Engine LoadedModel::engine() const {
  ModelSummary summary;
  check(Summarize(model_, &summary));
  return {summary.instruction_set, summary.precision, threads_};
}

void LoadedModel::resize(const std::vector<Shape>& shapes) {
  const auto is_open = [](const Port& input) { return is_dynamic(input.shape); };
  if (std::any_of(declared_inputs_.begin(), declared_inputs_.end(), is_open)) {
    const Stopwatch stopwatch;
    check(model_.Resize(model_.GetInputs(), shapes));
    load_seconds_ += stopwatch.seconds();
  }
}

}  // namespace sporeling::cli
