#include "include/sporeling/train_c.h"

#include <cstring>

#include "api/c/model_handle.h"
#include "include/api/serialization.h"
#include "include/sporeling/train.h"

struct SporelingTrainer : sporeling::Trainer {};

namespace {

using namespace sporeling::api;
using mindspore::Model;
using mindspore::Status;
using mindspore::TrainCfg;

TrainCfg& config_of(MSTrainCfgHandle handle) {
  return non_null(static_cast<TrainCfgHandle*>(handle), "the configuration").config;
}

/// `call` gives the C++ API's status, unless it refuses its arguments.
template <typename Call>
MSStatus status_from(const Call& call) {
  Status result;
  const Status checked = status_of([&] { result = call(); });
  return to_c(checked ? result : checked);
}

template <typename Call>
MSStatus with_model(MSModelHandle model, const Call& call) {
  return status_from([&] { return call(ModelHandle::of(model).model()); });
}

template <typename Open>
MSStatus build_to_train(MSModelHandle model, MSContextHandle context, MSTrainCfgHandle config, const Open& open) {
  return to_c(status_of([&] {
    ModelHandle& handle = ModelHandle::of(model);
    const std::shared_ptr<mindspore::Context> taken = handle.take(context);
    if (config != nullptr) handle.take(*static_cast<TrainCfgHandle*>(config));
    const auto configured = [&](const mindspore::ModelImpl&) {
      Source source = open();
      source.train_config = config != nullptr ? &config_of(config) : nullptr;
      return source;
    };
    ModelAccess(handle.model()).build(configured, taken.get());
  }));
}

std::vector<std::string> strings_of(const char* const* list, size_t count) {
  std::vector<std::string> strings;
  for (size_t i = 0; i < count; ++i)
    strings.emplace_back(&non_null((&non_null(list, "the list of names"))[i], "a name"));
  return strings;
}

/// A copy that is the caller's to free.
char* allocated(const void* bytes, size_t size) {
  void* copy = std::malloc(std::max<size_t>(size, 1));
  if (copy == nullptr) throw std::bad_alloc();
  return static_cast<char*>(size > 0 ? std::memcpy(copy, bytes, size) : copy);
}

}  // namespace

MSTrainCfgHandle MSTrainCfgCreate() { return value_of(TrainCfgHandle::create); }

void MSTrainCfgDestroy(MSTrainCfgHandle* train_cfg) {
  if (train_cfg != nullptr && *train_cfg != nullptr)
    static_cast<TrainCfgHandle*>(std::exchange(*train_cfg, nullptr))->release();
}

char** MSTrainCfgGetLossName(MSTrainCfgHandle train_cfg, size_t* num) {
  return value_of([&] {
    non_null(num, "the count") = 0;
    std::vector<std::unique_ptr<char, void (*)(void*)>> copies;
    std::vector<char*> list;
    for (const std::string& name : config_of(train_cfg).loss_name_) {
      std::unique_ptr<char, void (*)(void*)> copy(allocated(name.c_str(), name.size() + 1), std::free);
      list.push_back(copies.emplace_back(std::move(copy)).get());
    }
    auto** names = reinterpret_cast<char**>(allocated(list.data(), list.size() * sizeof(char*)));
    for (auto& copy : copies) names[(*num)++] = copy.release();
    return names;
  });
}

void MSTrainCfgSetLossName(MSTrainCfgHandle train_cfg, const char** loss_name, size_t num) {
  status_of([&] { config_of(train_cfg).loss_name_ = strings_of(loss_name, num); });
}

MSOptimizationLevel MSTrainCfgGetOptimizationLevel(MSTrainCfgHandle train_cfg) {
  return value_of([&] { return static_cast<MSOptimizationLevel>(config_of(train_cfg).optimization_level_); });
}

void MSTrainCfgSetOptimizationLevel(MSTrainCfgHandle train_cfg, MSOptimizationLevel level) {
  status_of([&] { config_of(train_cfg).optimization_level_ = static_cast<mindspore::OptimizationLevel>(level); });
}

MSStatus MSTrainModelBuild(MSModelHandle model, const void* model_data, size_t data_size, MSModelType /*model_type*/,
                           MSContextHandle model_context, MSTrainCfgHandle train_cfg) {
  return build_to_train(model, model_context, train_cfg, [&] { return Source::of_buffer(model_data, data_size); });
}

MSStatus MSTrainModelBuildFromFile(MSModelHandle model, const char* model_path, MSModelType /*model_type*/,
                                   MSContextHandle model_context, MSTrainCfgHandle train_cfg) {
  return build_to_train(model, model_context, train_cfg,
                        [&] { return Source::of_path(&non_null(model_path, "the path")); });
}

MSStatus MSRunStep(MSModelHandle model, MSKernelCallBackC before, MSKernelCallBackC after) {
  return with_model(model, [&](Model& own) { return own.RunStep(adapt(before), adapt(after)); });
}

MSStatus MSModelRunStep(MSModelHandle model, MSKernelCallBackC before, MSKernelCallBackC after) {
  return MSRunStep(model, before, after);
}

MSStatus MSModelSetTrainMode(MSModelHandle model, bool train) {
  return with_model(model, [&](Model& own) { return own.SetTrainMode(train); });
}

bool MSModelGetTrainMode(MSModelHandle model) {
  return value_of([&] { return ModelHandle::of(model).model().GetTrainMode(); });
}

MSStatus MSModelSetLearningRate(MSModelHandle model, float learning_rate) {
  return with_model(model, [&](Model& own) { return own.SetLearningRate(learning_rate); });
}

float MSModelGetLearningRate(MSModelHandle model) {
  return value_of([&] { return ModelHandle::of(model).model().GetLearningRate(); });
}

MSStatus MSModelSetupVirtualBatch(MSModelHandle model, int virtual_batch_multiplier, float lr, float momentum) {
  return with_model(model, [&](Model& own) { return own.SetupVirtualBatch(virtual_batch_multiplier, lr, momentum); });
}

MSTensorHandleArray MSModelGetWeights(MSModelHandle model) {
  return value_of([&] {
    std::vector<std::unique_ptr<TensorHandle>> handles;
    for (const MSTensor& weight : ModelHandle::of(model).model().GetFeatureMaps())
      handles.push_back(std::make_unique<TensorHandle>(TensorHandle{weight, true}));
    const std::vector<MSTensorHandle> room(handles.size());
    MSTensorHandleArray array = {
        0, reinterpret_cast<MSTensorHandle*>(allocated(room.data(), room.size() * sizeof(MSTensorHandle)))};
    for (auto& handle : handles) array.handle_list[array.handle_num++] = handle.release();
    return array;
  });
}

MSStatus MSModelUpdateWeights(MSModelHandle model, MSTensorHandleArray new_weights) {
  return with_model(model, [&](Model& own) { return own.UpdateWeights(tensors_of(new_weights)); });
}

MSStatus MSExportModel(MSModelHandle model, MSModelType model_type, const char* model_file,
                       MSQuantizationType quantization_type, bool export_inference_only, char** output_tensor_name,
                       size_t num) {
  return with_model(model, [&](const Model& own) {
    return mindspore::Serialization::ExportModel(own, static_cast<mindspore::ModelType>(model_type),
                                                 &non_null(model_file, "the path"),
                                                 static_cast<mindspore::QuantizationType>(quantization_type),
                                                 export_inference_only, strings_of(output_tensor_name, num));
  });
}

MSStatus MSExportModelBuffer(MSModelHandle model, MSModelType model_type, char** model_data, size_t* data_size,
                             MSQuantizationType quantization_type, bool export_inference_only,
                             char** output_tensor_name, size_t num) {
  return with_model(model, [&](const Model& own) {
    non_null(model_data, "the place for the buffer") = nullptr;
    non_null(data_size, "the place for the size") = 0;
    mindspore::Buffer buffer;
    Status status = mindspore::Serialization::ExportModel(own, static_cast<mindspore::ModelType>(model_type), &buffer,
                                                          static_cast<mindspore::QuantizationType>(quantization_type),
                                                          export_inference_only, strings_of(output_tensor_name, num));
    if (status) *model_data = allocated(buffer.Data(), buffer.DataSize());
    *data_size = buffer.DataSize();
    return status;
  });
}

SporelingTrainer* SporelingTrainerCreate(const char* path, const SporelingTrainOptions* options,
                                         MSTensorHandleArray batch) {
  return value_of([&]() -> SporelingTrainer* {
    using sporeling::TrainOptions;
    const SporelingTrainOptions& given = non_null(options, "the options");
    TrainOptions own = {.loss = static_cast<TrainOptions::Loss>(given.loss),
                        .optimizer = static_cast<TrainOptions::Optimizer>(given.optimizer),
                        .learning_rate = given.learning_rate,
                        .momentum = given.momentum,
                        .weight_decay = given.weight_decay,
                        .clip_norm = given.clip_norm,
                        .classes = given.classes,
                        .threads = given.threads};
    for (const char* const* pattern = given.trained; pattern != nullptr && *pattern != nullptr; ++pattern)
      own.trained.emplace_back(*pattern);
    std::vector<std::vector<int64_t>> shapes;
    for (const MSTensor& input : tensors_of(batch)) shapes.push_back(input.Shape());
    auto trainer = std::make_unique<SporelingTrainer>();
    return trainer->Load(&non_null(path, "the path")) && trainer->Build(own, shapes) ? trainer.release() : nullptr;
  });
}

void SporelingTrainerDestroy(SporelingTrainer* trainer) { delete trainer; }

MSStatus SporelingTrainerStep(SporelingTrainer* trainer, MSTensorHandleArray batch, MSTensorHandle labels,
                              float* loss) {
  sporeling::Trainer::Score score;
  const MSStatus status = status_from([&] {
    return non_null(trainer, "the trainer").Step(tensors_of(batch), tensors_of({1, &labels})[0], &score);
  });
  if (loss != nullptr) *loss = static_cast<float>(score.loss);
  return status;
}

MSStatus SporelingTrainerExport(const SporelingTrainer* trainer, const char* path) {
  return status_from([&] { return non_null(trainer, "the trainer").Export(&non_null(path, "the path")); });
}
