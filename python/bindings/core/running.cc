#include "core.h"
#include "include/api/model_group.h"
#include "include/sporeling/control.h"
#include "include/sporeling/inspect.h"

namespace sporeling::python {
namespace {

using namespace nb::literals;
using mindspore::Context;
using mindspore::ModelGroup;
using mindspore::MSTensor;
using mindspore::Status;
using std::filesystem::path;
using Runner = mindspore::ModelParallelRunner;
using Config = std::map<std::string, std::map<std::string, std::string>>;
using Arrays = nb::typed<nb::sequence, ArrayLike>;

/// A file's content tells its format.
constexpr mindspore::ModelType kAnyType = mindspore::kMindIR;

void make_context(Context* place, int threads, bool is_reduced, int affinity, const std::vector<int>& cpus) {
  Context& context = *new (place) Context();
  context.SetThreadNum(threads);
  context.SetThreadAffinity(affinity);
  if (!cpus.empty()) context.SetThreadAffinity(cpus);
  const auto cpu = std::make_shared<mindspore::CPUDeviceInfo>();
  cpu->SetEnableFP16(is_reduced);
  context.MutableDeviceInfo().push_back(cpu);
}

void prefer_gpu(Context& context, uint32_t id, bool is_reduced, bool keeps_cpu) {
  const auto gpu = std::make_shared<mindspore::GPUDeviceInfo>();
  gpu->SetDeviceID(id);
  gpu->SetEnableFP16(is_reduced);
  auto& devices = context.MutableDeviceInfo();
  if (!keeps_cpu) devices.clear();
  devices.insert(devices.begin(), gpu);
}

void make_runner(Runner* place, const std::variant<nb::bytes, path>& source, const Context& context, int workers,
                 const Config& config, const std::optional<path>& config_path) {
  const auto settings = std::make_shared<mindspore::RunnerConfig>();
  settings->SetContext(std::make_shared<Context>(context));
  settings->SetWorkersNum(workers);
  settings->SetConfigPath(config_path.value_or(""));
  for (const auto& [section, keys] : config) settings->SetConfigInfo(section, keys);
  Runner runner;
  if (const auto* bytes = std::get_if<nb::bytes>(&source)) {
    call([&, data = bytes->data(), size = bytes->size()] { return runner.Init(data, size, settings); });
  } else {
    call([&] { return runner.Init(std::get<path>(source), settings); });
  }
  new (place) Runner(runner);
}

std::vector<Array> run(Runner& runner, const Arrays& arrays) {
  const Borrowed inputs(arrays);
  std::vector<MSTensor> outputs;
  call_cancellable(
      [&](const std::atomic<bool>* cancel) { return Predict(runner, inputs.tensors(), &outputs, {cancel}); });
  return arrays_of(outputs);
}

void build(Model& model, const path& file, const Context& context, const Config& config,
           const std::optional<path>& config_path, const nb::bytes& key, const std::string& key_mode,
           const std::string& signature) {
  if (config_path) check(model.api.LoadConfig(*config_path));
  for (const auto& [section, keys] : config) {
    for (const auto& entry : keys) check(model.api.UpdateConfig(section, entry));
  }
  if (!signature.empty()) check(ChooseSignature(model.api, signature));
  call([&, secret = mindspore::Key(key.c_str(), key.size())] {
    return model.api.Build(file, kAnyType, std::make_shared<Context>(context), secret, key_mode, "");
  });
}

std::vector<Array> predict(Model& model, const Arrays& arrays) {
  const Borrowed inputs(arrays);
  std::vector<MSTensor> outputs;
  call_cancellable([&](const std::atomic<bool>* cancel) {
    const std::lock_guard lock(model.running);
    Status status = Predict(model.api, inputs.tensors(), &outputs, {cancel});
    for (MSTensor& output : outputs) {
      output = MSTensor(output.Name(), output.DataType(), output.Shape(), output.Data().get(), output.DataSize());
      if (output == nullptr) status = {mindspore::kLiteMemoryFailed, "out of memory"};
    }
    return status;
  });
  return arrays_of(outputs);
}

void update_weights(Model& model, const std::map<std::string, ArrayLike>& arrays) {
  Borrowed weights;
  for (const auto& [name, array] : arrays) weights.add(array).SetTensorName(name);
  call([&] { return model.api.UpdateWeights(weights.tensors()); });
}

void resize(Model& model, const std::vector<std::vector<int64_t>>& shapes) {
  call([&] {
    const std::lock_guard lock(model.running);
    return model.api.Resize(model.api.GetInputs(), shapes);
  });
}

void add_models(ModelGroup& group, const std::vector<Model*>& models) {
  std::vector<mindspore::Model> members;
  for (const Model* model : models) {
    if (model == nullptr) throw nb::type_error("None is not a model");
    members.push_back(model->api);
  }
  check(group.AddModel(members));
}

}  // namespace

std::vector<Port> ports_of(const std::vector<MSTensor>& tensors) {
  std::vector<Port> ports;
  ports.reserve(tensors.size());
  for (const MSTensor& each : tensors)
    ports.emplace_back(text_of(each.Name()), name_of(each.DataType()), each.Shape(), each.format());
  return ports;
}

void bind_running(nb::module_& module) {
  nb::class_<Context>(module, "Context")
      .def("__init__", make_context, "threads"_a = 0, "is_reduced"_a = false, "affinity"_a = 0,
           "cpus"_a = std::vector<int>())
      .def("prefer_gpu", prefer_gpu, "id"_a, "is_reduced"_a, "keeps_cpu"_a);

  nb::class_<Runner>(module, "Runner")
      .def("__init__", make_runner, "source"_a, "context"_a, "workers"_a, "config"_a, "config_path"_a = nb::none())
      .def("inputs", [](Runner& runner) { return ports_of(runner.GetInputs()); })
      .def("outputs", [](Runner& runner) { return ports_of(runner.GetOutputs()); })
      .def("run", run);

  nb::class_<Model>(module, "Model")
      .def(nb::init<>())
      .def("build", build, "file"_a, "context"_a, "config"_a = Config(), "config_path"_a = nb::none(),
           "key"_a = nb::bytes(""), "key_mode"_a = "AES-GCM", "signature"_a = "")
      .def("inputs", [](Model& model) { return ports_of(model.api.GetInputs()); })
      .def("outputs", [](Model& model) { return ports_of(model.api.GetOutputs()); })
      .def("resize", resize)
      .def("predict", predict)
      .def("update_weights", update_weights);

  nb::class_<ModelGroup>(module, "Group")
      .def("__init__",
           [](ModelGroup* place, int flags) { new (place) ModelGroup(static_cast<mindspore::ModelGroupFlag>(flags)); })
      .def("add_models", add_models)
      .def("add_paths",
           [](ModelGroup& group, const std::vector<path>& paths) {
             check(group.AddModel(std::vector<std::string>(paths.begin(), paths.end())));
           })
      .def("take_workspace", [](ModelGroup& group, const Context& context) {
        call([&] { return group.CalMaxSizeOfWorkspace(kAnyType, std::make_shared<Context>(context)); });
      });
}

}  // namespace sporeling::python
