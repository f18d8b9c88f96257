#include "include/api/model.h"

#include <algorithm>
#include <span>

#include "api/failure.h"
#include "api/model_access.h"
#include "api/sources.h"
#include "api/train/expressions.h"
#include "gpu/devices.h"

namespace mindspore {
namespace {

using sporeling::Port;
using sporeling::api::BuiltModel;
using sporeling::api::ModelAccess;
using sporeling::api::non_null;
using sporeling::api::refuse;
using sporeling::api::secret_of;
using sporeling::api::Source;
using sporeling::api::status_of;
using sporeling::api::TensorList;

/// What `look` finds in the model; empty if that is not built.
template <typename Look>
auto look_into(const Model& model, const Look& look) {
  return sporeling::api::value_of([&] { return look(ModelAccess(model).to_read()); });
}

const Graph::GraphData& data_of(const GraphCell& cell) {
  return non_null(Graph::GraphData::of(non_null(cell.GetGraph().get(), "the cell's graph")).get(), "the cell's graph");
}

Source source_of(const GraphCell& cell, const ModelImpl& model, const TrainCfg* config) {
  if (!model.signature.empty())
    refuse(kLiteParamInvalid, "a signature can only be chosen when a model is built from its file");
  const Graph::GraphData& data = data_of(cell);
  if (!data.graph && !data.file) refuse(kLiteParamInvalid, "the graph of a net needs an optimiser and inputs");
  return {.file = data.file,
          .options = {.secret = data.secret},
          .graph = data.graph ? &*data.graph : nullptr,
          .train_config = config};
}

MSTensor tensor_named(const std::string& name, const char* kind, std::span<const Port> ports,
                      const std::vector<MSTensor>& tensors) {
  const auto found = std::ranges::find(ports, name, &Port::name);
  if (found == ports.end()) refuse(kLiteParamInvalid, "the model has no ", kind, " named '", name, "'");
  return tensors[found - ports.begin()];
}

}  // namespace

Model::Model() : impl_(std::make_shared<ModelImpl>()) {}
Model::~Model() = default;

bool Model::CheckModelSupport(enum DeviceType device_type, ModelType /*model_type*/) {
  if (device_type == kGPU) return sporeling::api::value_of([] { return !sporeling::gpu::all_devices().empty(); });
  return device_type == kCPU || device_type == kAllDevice;
}

Status Model::Build(const void* model_data, size_t data_size, ModelType model_type,
                    const std::shared_ptr<Context>& model_context) {
  return Build(model_data, data_size, model_type, model_context, Key(), kDecModeAesGcm, "");
}

Status Model::Build(const std::string& model_path, ModelType model_type,
                    const std::shared_ptr<Context>& model_context) {
  return Build(model_path, model_type, model_context, Key(), kDecModeAesGcm, "");
}

Status Model::Build(const void* model_data, size_t data_size, ModelType /*model_type*/,
                    const std::shared_ptr<Context>& model_context, const Key& dec_key, const std::string& dec_mode,
                    const std::string& crypto_lib_path) {
  const auto open = [&](const ModelImpl& model) {
    return Source::of_buffer(model_data, data_size, model.config, secret_of(dec_key, dec_mode, crypto_lib_path));
  };
  return status_of([&] { ModelAccess(*this).build(open, model_context.get()); });
}

Status Model::Build(const std::string& model_path, ModelType /*model_type*/,
                    const std::shared_ptr<Context>& model_context, const Key& dec_key, const std::string& dec_mode,
                    const std::string& crypto_lib_path) {
  const auto open = [&](const ModelImpl&) {
    return Source::of_path(model_path, secret_of(dec_key, dec_mode, crypto_lib_path));
  };
  return status_of([&] { ModelAccess(*this).build(open, model_context.get()); });
}

// NOLINTBEGIN(performance-unnecessary-value-param): upstream's signatures.
Status Model::Build(GraphCell graph, const std::shared_ptr<Context>& model_context,
                    const std::shared_ptr<TrainCfg>& train_cfg) {
  const auto open = [&](const ModelImpl& model) { return source_of(graph, model, train_cfg.get()); };
  return status_of([&] { ModelAccess(*this).build(open, model_context.get()); });
}

Status Model::Build(GraphCell graph, Node* optimizer, const std::vector<Expr*>& inputs,
                    const std::shared_ptr<Context>& model_context, const std::shared_ptr<TrainCfg>& train_cfg) {
  std::string file;
  TrainCfg config = train_cfg ? *train_cfg : TrainCfg();
  const auto open = [&](const ModelImpl&) {
    file = sporeling::api::training_file_of(non_null(data_of(graph).net.get(), "the graph's net"),
                                            non_null(optimizer, "the optimiser"), inputs);
    config.loss_name_ = {"_loss_fn"};
    Source source = Source::of_buffer(file.data(), file.size());
    source.train_config = &config;
    return source;
  };
  return status_of([&] { ModelAccess(*this).build(open, model_context.get()); });
}

Status Model::BuildTransferLearning(GraphCell backbone, GraphCell head, const std::shared_ptr<Context>& context,
                                    const std::shared_ptr<TrainCfg>& train_cfg) {
  const auto open = [&](const ModelImpl& model) {
    Source source = source_of(head, model, train_cfg.get());
    source.backbone = &non_null(source_of(backbone, model, nullptr).graph, "a backbone without custom nodes");
    return source;
  };
  return status_of([&] { ModelAccess(*this).build(open, context.get()); });
}
// NOLINTEND(performance-unnecessary-value-param)

Status Model::LoadConfig(const std::string& config_path) {
  sporeling::Config config;
  const Status read = sporeling::ReadConfig(config_path, &config);
  return !read ? read : status_of([&] {
    const ModelAccess access(*this);
    if (impl_->built) refuse(kLiteError, "the configuration must be loaded before the model is built");
    impl_->config = std::move(config);
  });
}

Status Model::UpdateConfig(const std::string& section, const std::pair<std::string, std::string>& config) {
  return status_of([&] {
    const ModelAccess access(*this);
    impl_->config[section][config.first] = config.second;
  });
}

Status Model::UpdateWeights(const std::vector<MSTensor>& new_weights) {
  return status_of([&] { ModelAccess(*this).to_run().update_weights(new_weights); });
}

Status Model::UpdateWeights(const std::vector<std::vector<MSTensor>>& new_weights) {
  return status_of([&] {
    std::vector<MSTensor> all;
    for (const std::vector<MSTensor>& some : new_weights) all.insert(all.end(), some.begin(), some.end());
    ModelAccess(*this).to_run().update_weights(all);
  });
}

Status Model::Resize(const std::vector<MSTensor>& inputs, const std::vector<std::vector<int64_t>>& dims) {
  return status_of([&] { ModelAccess(*this).to_run().resize(TensorList::of(inputs), dims); });
}

Status Model::Predict(const std::vector<MSTensor>& inputs, std::vector<MSTensor>* outputs,
                      const MSKernelCallBack& before, const MSKernelCallBack& after) {
  return status_of([&] {
    const ModelAccess access(*this);
    BuiltModel& model = access.to_run();
    if (outputs == nullptr) refuse(kLiteError, "the vector for the outputs is null");
    model.predict(TensorList::of(inputs), *outputs, before, after);
  });
}

Status Model::Predict(const MSKernelCallBack& before, const MSKernelCallBack& after) {
  return status_of([&] {
    const ModelAccess access(*this);
    BuiltModel& model = access.to_run();
    model.predict(TensorList::of(model.inputs()), before, after);
  });
}

std::vector<MSTensor> Model::GetInputs() {
  return look_into(*this, [](const BuiltModel& model) { return model.inputs(); });
}

std::vector<MSTensor> Model::GetOutputs() {
  return look_into(*this, [](const BuiltModel& model) { return model.outputs(); });
}

std::vector<std::string> Model::GetOutputTensorNames() {
  return look_into(*this, [](const BuiltModel& model) {
    std::vector<std::string> names;
    names.reserve(model.outputs().size());
    for (const Port& output : model.output_ports()) names.push_back(output.name);
    return names;
  });
}

MSTensor Model::GetInputByTensorName(const std::string& tensor_name) {
  return MSTensor(look_into(*this, [&](const BuiltModel& model) {
    return tensor_named(tensor_name, "input", model.session().graph().inputs, model.inputs()).impl();
  }));
}

MSTensor Model::GetOutputByTensorName(const std::string& tensor_name) {
  return MSTensor(look_into(*this, [&](const BuiltModel& model) {
    return tensor_named(tensor_name, "output", model.output_ports(), model.outputs()).impl();
  }));
}

std::vector<MSTensor> Model::GetOutputsByNodeName(const std::string& node_name) {
  return look_into(*this, [&](const BuiltModel& model) {
    const sporeling::Graph& graph = model.is_training() ? model.trainable().learner.graph() : model.session().graph();
    std::vector<MSTensor> made;
    for (const sporeling::Origin& node : *graph.origins) {
      if (node.name != node_name) continue;
      for (const Port& port : node.outputs) {
        const auto found = std::ranges::find(model.output_ports(), port.name, &Port::name);
        if (found != model.output_ports().end()) made.push_back(model.outputs()[found - model.output_ports().begin()]);
      }
    }
    return made;
  });
}

}  // namespace mindspore
