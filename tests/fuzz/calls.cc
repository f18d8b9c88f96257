// Sequences of calls in any order, with arguments that are often wrong, but never a dangling pointer or a short buffer.

#include <algorithm>
#include <array>

#include "fuzz/exercise.h"
#include "include/api/allocator.h"
#include "include/api/cell.h"
#include "include/api/model_group.h"
#include "include/api/model_parallel_runner.h"
#include "include/api/serialization.h"
#include "include/c_api/context_c.h"
#include "include/c_api/model_c.h"
#include "include/sporeling/control.h"
#include "include/sporeling/inspect.h"
#include "include/sporeling/train.h"

namespace fuzz {
namespace {

using namespace mindspore;
using Extents = std::vector<int64_t>;

/// Takes each choice from the input, so that a mutation changes one call and leaves the rest.
class Caller {
 public:
  explicit Caller(std::string_view input) : rest_(input.substr(0, kLongest)), dice_(1) {}
  Caller(const Caller&) = delete;
  Caller& operator=(const Caller&) = delete;
  ~Caller() { MSModelDestroy(&handle_); }

  void run() {
    while (!rest_.empty()) {
      (this->*pick({&Caller::call_to_build, &Caller::call_model, &Caller::call_model, &Caller::call_training_graph,
                    &Caller::call_tensor, &Caller::call_trainer, &Caller::call_runner, &Caller::call_from_c}))();
    }
    std::ranges::for_each(tensors_, look_at);
  }

 private:
  static constexpr size_t kLongest = 128;

  size_t below(size_t limit) {
    if (rest_.empty()) return 0;
    const auto byte = static_cast<uint8_t>(rest_.front());
    rest_.remove_prefix(1);
    return byte % limit;
  }
  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }
  bool flag() { return below(2) == 1; }
  Model& model() { return models_.at(below(models_.size())); }
  MSTensor& tensor() { return tensors_.at(below(tensors_.size())); }
  std::shared_ptr<Context> context() { return below(8) == 7 ? nullptr : cpu_context(pick({1, 1, 2, -1})); }
  std::string path() {
    return released(
        pick({"line.onnx", "line-training.ms", "loop.ms", "network.ms", "network-int8.ms", "line.checkpoint"}));
  }
  DataType type() { return static_cast<DataType>(pick({43, 43, 34, 35, 37, 30, 12, 0, 21})); }

  Extents shape(Extents extents = {1, 2}) {
    const auto extent = pick<int64_t>({1, 2, 3, 0, 8, -1, 1 << 20, INT64_MAX, INT64_MIN});
    switch (below(8)) {
      case 0: extents.push_back(extent); break;
      case 1: extents.assign(below(14), extent); break;
      case 2:
      case 3:
      case 4:
        if (!extents.empty()) extents[below(extents.size())] = extent;
        break;
      default: break;
    }
    return extents;
  }

  std::vector<Extents> shapes_for(const std::vector<MSTensor>& tensors) {
    std::vector<Extents> shapes;
    shapes.reserve(tensors.size());
    for (const MSTensor& each : tensors) shapes.push_back(shape(each.Shape()));
    return shapes;
  }

  /// Keeps one of them for later calls.
  void keep(const std::vector<MSTensor>& tensors) {
    std::ranges::for_each(tensors, look_at);
    if (!tensors.empty()) tensor() = tensors[below(tensors.size())];
  }

  /// Mostly `usual`, filled.
  std::vector<MSTensor> list(std::vector<MSTensor> usual) {
    for (const MSTensor& each : usual) fill(each, dice_);
    const size_t change = below(8);
    if (change == 5 && !usual.empty()) usual.back() = tensor();
    if (change == 6 && !usual.empty()) usual.pop_back();
    if (change == 7) usual.push_back(tensor());
    return usual;
  }

  void call_to_build() {
    Model& built = model();
    switch (below(8)) {
      case 0: built = Model(); break;
      case 1: built = Model(model()); break;
      case 2: Serialization::Load(path(), kMindIR, &graph_); break;
      case 3: built.Build(GraphCell(graph_), context()); break;
      case 4: built.Build(file_.Data(), file_.DataSize(), kMindIR, context()); break;
      case 5: group_.AddModel(std::vector{built}); break;
      default: {
        const std::string file = path();
        built.Build(file, kMindIR, context());
      }
    }
  }

  void call_model() {
    Model& called = model();
    const std::vector<MSTensor> inputs = called.GetInputs();
    std::vector<MSTensor> outputs;
    const std::atomic<bool> is_cancelled = true;
    sporeling::MemoryUse use;
    sporeling::CheckReport report;
    std::vector<sporeling::StepProfile> steps;
    switch (below(12)) {
      case 0: {
        const std::vector<Extents> shapes = shapes_for(inputs);
        called.Resize(list(inputs), shapes);
        break;
      }
      case 1: called.Predict(list(inputs), &outputs); break;
      case 2: called.Predict(); break;
      case 3:
        called.Predict(list(inputs), &outputs, nullptr, [this](const auto&... /*node*/) { return call_back(); });
        break;
      case 4: sporeling::Predict(called, list(inputs), &outputs, {&is_cancelled}); break;
      case 5: outputs = flag() ? inputs : called.GetOutputs(); break;
      case 6: called.UpdateWeights(list({MSTensor("w", DataType::kNumberTypeFloat32, {2, 1}, nullptr, 0)})); break;
      case 7: sporeling::ReleaseMemory(called); break;
      case 8: sporeling::PeakMemory(called, &use, shapes_for(inputs)); break;
      case 9: sporeling::Profile(called, &steps); break;
      case 10: sporeling::Check(called, 1e-4, &report); break;
      default: {
        const QuantizationType quantization = pick({kNoQuant, kNoQuant, kWeightQuant, kFullQuant});
        const ModelType format = pick({kMindIR, kONNX, kOM});
        Serialization::ExportModel(called, format, &file_, quantization, flag());
      }
    }
    keep(outputs);
  }

  /// A callback may call any model, its own too.
  bool call_back() {
    if (depth_ == 0 && flag()) {
      ++depth_;
      flag() ? call_model() : call_training_graph();
      --depth_;
    }
    return flag();
  }

  void call_training_graph() {
    Model& called = model();
    switch (below(8)) {
      case 0: called.SetTrainMode(flag()); break;
      case 1:
        list(called.GetInputs());
        called.RunStep();
        break;
      case 2: called.SetLearningRate(pick({0.1F, 0.0F, -1.0F, 1e38F})); break;
      case 3: called.SetupVirtualBatch(pick({0, 1, 2, -1})); break;
      case 4: called.ApplyGradients(list(called.GetGradients())); break;
      case 5: called.UpdateFeatureMaps(list(called.GetFeatureMaps())); break;
      case 6: called.SetOptimizerParams(list(called.GetOptimizerParams())); break;
      default: keep(flag() ? called.GetPredictions() : called.GetTrainableParams());
    }
  }

  void call_tensor() {
    MSTensor& called = tensor();
    switch (below(9)) {
      case 0: {
        const DataType element = type();
        called = MSTensor("w", element, shape(), nullptr, 0);
        break;
      }
      case 1: called = MSTensor(nullptr); break;
      case 2: called.SetShape(shape(called.Shape())); break;
      case 3: called.SetDataType(type()); break;
      case 4: called.SetData(nullptr); break;
      case 5: called.SetAllocator(flag() ? Allocator::Create() : nullptr); break;
      case 6: fill(called, dice_); break;
      case 7:
        if (const std::unique_ptr<MSTensor> clone{called.Clone()}) tensor() = *clone;
        break;
      default: look_at(called);
    }
  }

  void call_trainer() {
    using Options = sporeling::TrainOptions;
    const MSTensor labels("", DataType::kNumberTypeFloat32, {1, 1}, nullptr, 0);
    fill(labels, dice_);
    sporeling::Trainer::Score score;
    switch (below(10)) {
      case 0: trainer_.Load(path()); break;
      case 1: {
        const Options options = {.loss = static_cast<Options::Loss>(2 - below(3)),
                                 .optimizer = static_cast<Options::Optimizer>(below(3)),
                                 .accumulation = pick({1, 2, 0}),
                                 .classes = pick({0, 0, 3, -1}),
                                 .threads = 1};
        trainer_.Build(options, shapes_for(trainer_.GetInputs()));
        break;
      }
      case 2: trainer_.Step(list(trainer_.GetInputs()), labels); break;
      case 3: trainer_.Evaluate(list(trainer_.GetInputs()), labels, &score); break;
      case 4: flag() ? trainer_.Flush() : trainer_.ReleaseMemory(); break;
      case 5: trainer_.SetWeights(list(trainer_.GetWeights())); break;
      case 6: trainer_.ApplyGradients(list(trainer_.GetGradients())); break;
      case 7: trainer_.LoadCheckpoint(path()); break;
      case 8: trainer_.Step({MSTensor(tensor())}, tensors_[0]); break;
      default: flag() ? trainer_.SaveCheckpoint(folder() + "/checkpoint") : trainer_.Export(folder() + "/tuned.ms");
    }
  }

  void call_runner() {
    std::vector<MSTensor> outputs;
    switch (below(4)) {
      case 0: {
        const auto config = std::make_shared<RunnerConfig>();
        config->SetWorkersNum(pick({1, 2, -1}));
        config->SetContext(cpu_context());
        runner_.Init(path(), config);
        break;
      }
      case 1: sporeling::ReleaseMemory(runner_); break;
      default:
        if (flag()) outputs = list(runner_.GetOutputs());
        runner_.Predict(list(runner_.GetInputs()), &outputs);
    }
    keep(outputs);
  }

  void call_from_c() {
    const MSTensorHandleArray inputs = MSModelGetInputs(handle_);
    MSTensorHandleArray outputs = {};
    switch (below(6)) {
      case 0:
        MSModelDestroy(&handle_);
        if (flag()) handle_ = MSModelCreate();
        break;
      case 1: {
        MSContextHandle settings = MSContextCreate();
        MSContextSetThreadNum(settings, 1);
        MSContextAddDeviceInfo(settings, MSDeviceInfoCreate(kMSDeviceTypeCPU));
        MSModelBuildFromFile(handle_, path().c_str(), kMSModelTypeMindIR, settings);
        MSContextDestroy(&settings);
        break;
      }
      case 2: {
        const Extents extents = shape();
        MSShapeInfo info = {extents.size()};
        std::ranges::copy(extents, info.shape);
        MSModelResize(handle_, inputs, &info, 1);
        break;
      }
      case 3:
        MSModelSetWorkspace(handle_, flag() ? workspace_.data() : nullptr, pick<size_t>({workspace_.size(), 1, 0}));
        MSModelCalcWorkspaceSize(handle_);
        break;
      default:
        for (size_t i = 0; i < inputs.handle_num; ++i) {
          if (void* const data = MSTensorGetMutableData(inputs.handle_list[i]))
            std::fill_n(static_cast<char*>(data), MSTensorGetDataSize(inputs.handle_list[i]), 0);
        }
        MSModelPredict(handle_, inputs, &outputs, nullptr, nullptr);
    }
  }

  std::string_view rest_;
  Dice dice_;
  int depth_ = 0;
  std::vector<char> workspace_ = std::vector<char>(8192);
  std::array<Model, 2> models_;
  std::array<MSTensor, 3> tensors_;
  Graph graph_;
  Buffer file_;
  ModelGroup group_{static_cast<ModelGroupFlag>(1 + below(3))};
  ModelParallelRunner runner_;
  sporeling::Trainer trainer_;
  MSModelHandle handle_ = MSModelCreate();
};

}  // namespace

void make_calls(std::string_view input) { Caller(input).run(); }

}  // namespace fuzz
