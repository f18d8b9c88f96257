// Each allocation of each call fails in turn: alone, and then with all that follow it.

#include "api/corpus.h"
#include "api/heap.h"
#include "api/released.h"
#include "api/training/linear.h"
#include "base/temporary_folder.h"
#include "include/api/model_parallel_runner.h"
#include "include/c_api/model_c.h"

namespace sporeling::test {
namespace {

/// `make` gives a new subject for each trial, and `is_sound` tries one after a failure. A call may get by without an
/// allocation, but then it must have done all its work, which `is_done` checks.
template <typename Subject>
struct Trial {
  std::function<void(Subject&)> make;
  std::function<Status(Subject&)> call;
  std::function<bool(Subject&)> is_done;
  std::function<bool(Subject&)> is_sound = [this](Subject& subject) { return call(subject) && is_done(subject); };

  void run() const {
    attempt(SIZE_MAX - 1, false);  // The first call makes what the process keeps.
    for (const bool persists : {false, true}) {
      size_t index = 0;
      for (bool has_failed = true; has_failed && !testing::Test::HasFailure(); ++index) {
        const int64_t before = living_allocations();
        has_failed = attempt(index, persists);
        const int64_t leaked = living_allocations() - before;
        EXPECT_EQ(leaked, 0) << "allocation " << index;
      }
      EXPECT_TRUE(index > 1 || testing::Test::HasFailure()) << "the call allocates nothing";
    }
  }

  bool attempt(size_t index, bool persists) const {
    Subject subject;
    if (make) make(subject);
    Status status;
    const bool has_failed = fail_allocation(index, persists, [&] { status = call(subject); });
    if (!status) {
      EXPECT_EQ(status, kLiteMemoryFailed) << "allocation " << index << ": " << status;
    }
    // Every other failure is only destroyed, which must be as safe as going on.
    if (status || !persists) {
      EXPECT_TRUE((status ? is_done : is_sound)(subject)) << "allocation " << index << ": " << status;
    }
    return has_failed;
  }
};

/// A model's first output, for inputs whose bytes are all the same.
std::string result_of(Model& model) {
  for (MSTensor input : model.GetInputs()) std::fill_n(static_cast<char*>(input.MutableData()), input.DataSize(), 0x3C);
  if (!model.Predict()) return "";
  const MSTensor output = model.GetOutputs().at(0);
  return {static_cast<const char*>(output.Data().get()), output.DataSize()};
}

void try_to_load(const std::string& path, const Key& key = {}) {
  const auto context = cpu_context();
  const std::string mode = kDecModeAesGcm;
  const auto load = [&](Model& model) { return model.Build(path, kMindIR, context, key, mode, {}); };
  Model unharmed;
  ASSERT_EQ(load(unharmed), kSuccess);
  const std::string expected = result_of(unharmed);
  ASSERT_NE(expected, "");
  Trial<Model>{nullptr, load, [&](Model& model) { return result_of(model) == expected; }}.run();
}

TEST(OutOfMemory, InLoadingOnnx) { try_to_load(released("network.onnx")); }
TEST(OutOfMemory, InLoadingMs) { try_to_load(released("network-int8.ms")); }
TEST(OutOfMemory, InLoadingALoop) { try_to_load(released("loop.ms")); }
TEST(OutOfMemory, InDecrypting) { try_to_load(released("network-gcm.ms"), mindspore::Key("0123456789ABCDEF", 16)); }
TEST(OutOfMemory, InLoadingATrainingGraph) { try_to_load(released("line-training.ms")); }
TEST_F(Corpus, OutOfMemoryInLoadingMindir) { try_to_load(folder_ / "mindir-relu/model.mindir"); }
TEST_F(Corpus, OutOfMemoryInLoadingTflite) { try_to_load(folder_ / "tflite-mnist-lstm/model.tflite"); }

struct Dense {
  Model model = built(dense_model());
  std::vector<MSTensor> inputs = model.GetInputs();

  bool works() { return run(model, {1, 2, 3}) == Floats{5.5, 7}; }
};

TEST(OutOfMemory, AResizeChangesNothing) {
  const std::vector<Extents> shapes = {{2, 3}};
  Trial<Dense>{nullptr, [&](Dense& dense) { return dense.model.Resize(dense.inputs, shapes); },
               [](Dense& dense) {
                 return run(dense.model, {1, 2, 3, 0, 0, 0}) == Floats{5.5, 7, 0.5, 0};
               },
               &Dense::works}
      .run();
}

TEST(OutOfMemory, NorDoNewWeights) {
  const std::vector<MSTensor> weights = {MSTensor("b", kFloat32, {2}, Floats{1, 1}.data(), 2 * sizeof(float))};
  Trial<Dense>{nullptr, [&](Dense& dense) { return dense.model.UpdateWeights(weights); },
               [](Dense& dense) {
                 return run(dense.model, {1, 2, 3}) == Floats{6, 9};
               },
               &Dense::works}
      .run();
}

TEST(OutOfMemory, ARunCanBeRepeated) {
  const std::string loop =
      OnnxWriter().input("x", {3}).integer("n", 2).doubling_loop("n", "x", "y").output("y", {3}).bytes();
  const std::vector<MSTensor> inputs = {tensor_of({3}, {1, 2, 3})};
  for (const auto& [file, expected] : {std::pair(dense_model(), Floats{5.5, 7}), {loop, {4, 8, 12}}}) {
    for (const MSKernelCallBack& callback : {MSKernelCallBack(), MSKernelCallBack([](auto&...) { return true; })}) {
      const auto call = [&](Model& model) {
        std::vector<MSTensor> outputs;
        return model.Predict(inputs, &outputs, callback);
      };
      Trial<Model>{[&file = file](Model& model) { model = built(file); }, call,
                   [&expected = expected](Model& model) { return values_of(model.GetOutputs().at(0)) == expected; }}
          .run();
    }
  }
}

TEST(OutOfMemory, InARunner) {
  const std::string file = dense_model();
  const auto config = std::make_shared<RunnerConfig>();
  config->SetWorkersNum(2);
  config->SetContext(cpu_context());
  const std::vector<MSTensor> inputs = {tensor_of({2, 3}, {1, 2, 3, 0, 0, 0})};
  const auto start = [&](ModelParallelRunner& runner) { return runner.Init(file.data(), file.size(), config); };
  const auto predict = [&](ModelParallelRunner& runner) {
    std::vector<MSTensor> outputs;
    return runner.Predict(inputs, &outputs);
  };
  const auto works = [&](ModelParallelRunner& runner) {
    std::vector<MSTensor> outputs;
    return runner.Predict(inputs, &outputs) && values_of(outputs.at(0)) == Floats{5.5, 7, 0.5, 0};
  };
  Trial<ModelParallelRunner>{nullptr, start, works}.run();
  Trial<ModelParallelRunner>{start, predict, works}.run();
}

TEST(OutOfMemory, InTheCInterface) {
  struct Handles {
    ~Handles() {
      MSContextDestroy(&context);  // First, because the model may have taken it.
      MSModelDestroy(&model);
    }
    MSContextHandle context = MSContextCreate();
    MSModelHandle model = MSModelCreate();
    MSTensorHandleArray outputs = {};
  };
  const std::string file = dense_model();
  const auto make = [](Handles& handles) {
    MSContextSetThreadNum(handles.context, 1);
    MSContextAddDeviceInfo(handles.context, MSDeviceInfoCreate(kMSDeviceTypeCPU));
  };
  const auto call = [&](Handles& handles) -> Status {
    const auto status = static_cast<StatusCode>(
        MSModelBuild(handles.model, file.data(), file.size(), kMSModelTypeMindIR, handles.context));
    if (status != kSuccess && status != kLiteModelRebuild) return status;
    const MSTensorHandleArray inputs = MSModelGetInputs(handles.model);
    void* const data = inputs.handle_num == 1 ? MSTensorGetMutableData(inputs.handle_list[0]) : nullptr;
    if (data == nullptr) return kLiteMemoryFailed;
    std::fill_n(static_cast<float*>(data), 3, 1);
    return static_cast<StatusCode>(MSModelPredict(handles.model, inputs, &handles.outputs, nullptr, nullptr));
  };
  Trial<Handles>{make, call,
                 [](Handles& handles) {
                   return *static_cast<const float*>(MSTensorGetData(handles.outputs.handle_list[0])) == 3.5F;
                 }}
      .run();
}

/// A file that is saved over, and that a failure must leave as it was.
class OutOfMemoryInSaving : public testing::Test {
 protected:
  template <typename Subject>
  void try_to_save(const char* name, const std::function<void(Subject&)>& make,
                   const std::function<Status(Subject&, const std::string&)>& save) {
    const std::string path = folder_.path() / name;
    const auto has_size = [&](uintmax_t size) {
      return std::filesystem::file_size(path) == size &&
             std::distance(std::filesystem::directory_iterator(folder_.path()), {}) == 1;
    };
    Subject subject;
    make(subject);
    ASSERT_EQ(save(subject, path), kSuccess);
    const uintmax_t whole = std::filesystem::file_size(path);
    Trial<int>{[&](int&) { std::filesystem::resize_file(path, 1); }, [&](int&) { return save(subject, path); },
               [&](int&) { return has_size(whole); }, [&](int&) { return has_size(1); }}
        .run();
    std::filesystem::remove(path);
  }

  TemporaryFolder folder_;
};

TEST_F(OutOfMemoryInSaving, AModel) {
  for (const auto& [type, quantization] : {std::pair(kONNX, kNoQuant), {kMindIR, kNoQuant}, {kMindIR, kFullQuant}}) {
    const auto make = [](Model& model) {
      model = built(dense_model());
      fill(model.GetInputs().at(0), {1, 2, 3});
    };
    try_to_save<Model>(type == kONNX ? "model.onnx" : "model.ms", make,
                       [type = type, quantization = quantization](Model& model, const std::string& path) {
                         return Serialization::ExportModel(model, type, path, quantization);
                       });
  }
}

class Line {
 public:
  Status load() { return trainer.Load(path_); }
  Status build() { return trainer.Build(kLineOptions, shapes_); }
  Status step() { return trainer.Step(inputs_, labels_); }
  Status resume() { return trainer.LoadCheckpoint(checkpoint_); }
  void start() { EXPECT_TRUE(load() && build()); }
  bool has_weights(const Floats& expected) const {
    return testing::Value(values_of(trainer.GetWeights().at(0)), Near(expected));
  }
  /// From the start, two steps make Adam's first update.
  bool learns() { return step() && has_weights({1, -2}) && step() && has_weights({1.1F, -1.9F}); }

  Trainer trainer;

 private:
  std::string path_ = released("line.onnx");
  std::string checkpoint_ = released("line.checkpoint");
  std::vector<Extents> shapes_ = {{1, 2}};
  std::vector<MSTensor> inputs_ = {tensor_of({1, 2}, {1, 2})};
  MSTensor labels_ = tensor_of({1, 1}, {1});
};

TEST_F(OutOfMemoryInSaving, ATrainer) {
  try_to_save<Line>("checkpoint", &Line::start,
                    [](Line& line, const std::string& path) { return line.trainer.SaveCheckpoint(path); });
  try_to_save<Line>("tuned.ms", &Line::start,
                    [](Line& line, const std::string& path) { return line.trainer.Export(path); });
}

TEST(OutOfMemory, InStartingATrainer) {
  Trial<Line>{nullptr,
              [](Line& line) {
                const Status loaded = line.load();
                return loaded ? line.build() : loaded;
              },
              &Line::learns}
      .run();
}

TEST(OutOfMemory, ATrainersStepChangesNothing) {
  const auto has_one_pending = [](Line& line) {
    return line.has_weights({1, -2}) && line.step() && line.has_weights({1.1F, -1.9F});
  };
  Trial<Line>{&Line::start, &Line::step, has_one_pending, &Line::learns}.run();
  Trial<Line>{[](Line& line) {
                line.start();
                line.step();
              },
              &Line::step,
              [](Line& line) {
                return line.has_weights({1.1F, -1.9F});
              },
              has_one_pending}
      .run();
}

TEST(OutOfMemory, NorDoesLoadingACheckpoint) {
  Trial<Line>{&Line::start, &Line::resume,
              [](Line& line) {
                return line.has_weights({1.1F, -1.9F});
              },
              &Line::learns}
      .run();
}

TEST(OutOfMemory, NorAStepOfATrainingGraph) {
  const std::string file = Linear::file();
  const std::vector<MSTensor> batch = Linear::batch();
  const auto step = [&](Model& model) {
    std::vector<MSTensor> outputs;
    const Status status = model.SetTrainMode(true);
    return status ? model.Predict(batch, &outputs) : status;
  };
  Trial<Model>{[&](Model& model) { model = built(file); }, step,
               [](Model& model) {
                 return testing::Value(values_of(model.GetTrainableParams().at(0)), Near(Linear::kAfterOneStep));
               }}
      .run();
}

}  // namespace
}  // namespace sporeling::test
