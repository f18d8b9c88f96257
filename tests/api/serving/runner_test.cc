#include <future>
#include <latch>
#include <thread>

#include "api/helpers.h"
#include "include/sporeling/control.h"

namespace sporeling::test {
namespace {

std::shared_ptr<RunnerConfig> config_of(int workers, const std::string& queue_size = "") {
  auto config = std::make_shared<RunnerConfig>();
  config->SetWorkersNum(workers);
  config->SetContext(cpu_context());
  if (!queue_size.empty()) config->SetConfigInfo("runner", {{"queue_size", queue_size}});
  return config;
}

ModelParallelRunner started(const std::string& file, const std::shared_ptr<RunnerConfig>& config = config_of(2)) {
  ModelParallelRunner runner;
  EXPECT_EQ(runner.Init(file.data(), file.size(), config), kSuccess);
  return runner;
}

Status call(ModelParallelRunner& runner, const MSKernelCallBack& before = nullptr) {
  std::vector<MSTensor> outputs;
  Status status = runner.Predict({tensor_of({1, 3}, {1, 2, 3})}, &outputs, before);
  EXPECT_EQ(status ? values_of(outputs.at(0)) : Floats({5.5, 7}), Floats({5.5, 7}));
  return status;
}

/// Keeps one worker busy until it is let go.
class Occupant {
 public:
  explicit Occupant(ModelParallelRunner& runner)
      : result_(std::async(std::launch::async, [this, &runner] {
          return call(runner, [this](const auto&, const auto&, const MSCallBackParam& node) {
            if (node.node_name == "project") has_begun_.count_down();
            may_end_.wait();
            return true;
          });
        })) {
    has_begun_.wait();
  }

  Status let_go() {
    may_end_.count_down();
    return result_.get();
  }

 private:
  std::latch has_begun_{1};
  std::latch may_end_{1};
  std::future<Status> result_;
};

TEST(RunnerConfig, KeepsItsSettings) {
  RunnerConfig config;
  EXPECT_EQ(config.GetWorkersNum(), 0);
  EXPECT_EQ(config.GetContext(), nullptr);
  const auto context = cpu_context();
  config.SetWorkersNum(3);
  config.SetContext(context);
  config.SetConfigPath("a.ini");
  config.SetConfigInfo("s", {{"k", "v"}});
  EXPECT_EQ(config.GetWorkersNum(), 3);
  EXPECT_EQ(config.GetContext(), context);
  EXPECT_EQ(config.GetConfigPath(), "a.ini");
  EXPECT_EQ(config.GetConfigInfo().at("s").at("k"), "v");
}

TEST(Runner, StartsFromAPathWithNoSettings) {
  ModelParallelRunner runner;
  EXPECT_THAT(runner.GetInputs(), IsEmpty());
  EXPECT_THAT(call(runner), Fails(kLiteNullptr, "not been initialised"));
  EXPECT_THAT(runner.Init("missing.onnx"), Fails(kLiteError, "missing.onnx"));
  EXPECT_THAT(runner.Init(nullptr, 1), Fails(kLiteNullptr));
  const TemporaryFile file(dense_model());
  ASSERT_EQ(runner.Init(file.path()), kSuccess);
  EXPECT_THAT(runner.Init(file.path()), Fails(kLiteModelRebuild));
  EXPECT_EQ(call(runner), kSuccess);

  const MSTensor input = runner.GetInputs().at(0);
  EXPECT_EQ(input.Name(), "x");
  EXPECT_EQ(input.Data(), nullptr);
  EXPECT_NE(input, runner.GetInputs()[0]);
  EXPECT_THAT(runner.GetOutputs().at(0).Shape(), ElementsAre(1, 2));
}

TEST(Runner, RefusesBadSettings) {
  const std::string file = dense_model();
  const auto init = [&](const auto& config) { return ModelParallelRunner().Init(file.data(), file.size(), config); };
  EXPECT_THAT(init(config_of(-1)), Fails(kLiteParamInvalid, "-1"));
  EXPECT_THAT(init(config_of(1025)), Fails(kLiteParamInvalid, "1024"));
  EXPECT_THAT(init(config_of(1, "-3")), Fails(kLiteParamInvalid, "queue_size"));
  const auto config = config_of(1);
  const TemporaryFile settings("[runner]\nqueue_size = many\n");
  config->SetConfigPath(settings.path());
  EXPECT_THAT(init(config), Fails(kLiteParamInvalid, "'many'"));
  config->SetConfigInfo("runner", {{"queue_size", "4"}});
  EXPECT_EQ(init(config), kSuccess);
  config->SetConfigPath("missing.ini");
  EXPECT_THAT(init(config), Fails(kLiteFileError, "missing.ini"));
}

TEST(Runner, SixteenCallersGetTheSerialBitsAtAnyShapes) {
  constexpr int kCallers = 16;
  Floats weights(kRotationSize * kRotationSize);
  for (size_t i = 0; i < weights.size(); ++i) weights[i] = std::sin(static_cast<float>(i)) / 1000;
  const std::string file = OnnxWriter()
                               .input("x", {-1, kRotationSize})
                               .weight("w", {kRotationSize, kRotationSize}, weights)
                               .node("a", "MatMul", {"x", "w"}, "p")
                               .node("b", "Softmax", {"p"}, "q")
                               .node("c", "MatMul", {"q", "w"}, "y")
                               .output("y", {-1, kRotationSize})
                               .bytes();
  Model serial = built(file);
  std::vector<Floats> expected = {{}};
  for (int rows = 1; rows <= kCallers + 4; ++rows) {
    ASSERT_TRUE(serial.Resize(serial.GetInputs(), {{rows, kRotationSize}}));
    expected.push_back(run(serial, chain_values(rows)));
  }

  for (const int threads : {1, 2}) {
    const auto config = config_of(3);
    config->GetContext()->SetThreadNum(threads);
    ModelParallelRunner runner = started(file, config);
    std::vector<std::jthread> callers;
    callers.reserve(kCallers);
    for (int caller = 1; caller <= kCallers; ++caller) {
      callers.emplace_back([&, caller] {
        std::vector<MSTensor> outputs;
        for (const int rows : {caller, caller + 4, 1, caller + 2}) {
          ASSERT_EQ(runner.Predict({tensor_of({rows, kRotationSize}, chain_values(rows))}, &outputs), kSuccess);
          EXPECT_EQ(values_of(outputs[0]), expected[rows]);
          if (rows == 1) {
            EXPECT_EQ(ReleaseMemory(runner), kSuccess);
          }
        }
      });
    }
  }
}

TEST(Runner, WritesInPlaceIntoTheCallersMemory) {
  ModelParallelRunner runner = started(dense_model(-1));
  std::vector<MSTensor> outputs = runner.GetOutputs();
  Floats memory(5, -1);
  outputs[0].SetShape({2, 2});
  outputs[0].SetData(memory.data(), false);
  ASSERT_EQ(runner.Predict({tensor_of({1, 3}, {1, 2, 3})}, &outputs), kSuccess);
  EXPECT_THAT(memory, ElementsAre(5.5, 7, -1, -1, -1));
  EXPECT_THAT(outputs[0].Shape(), ElementsAre(1, 2));
  ASSERT_EQ(runner.Predict({tensor_of({2, 3}, {1, 1, 1, 1, 2, 3})}, &outputs), kSuccess);
  EXPECT_THAT(memory, ElementsAre(3.5, 1, 5.5, 7, -1));
  EXPECT_THAT(runner.Predict({tensor_of({3, 3}, Floats(9))}, &outputs), Fails(kLiteParamInvalid, "does not fit"));
  EXPECT_THAT(memory, ElementsAre(3.5, 1, 5.5, 7, -1));
}

TEST(Runner, GivesOutputsWhoseShapesOnlyARunTells) {
  ModelParallelRunner runner =
      started(OnnxWriter().input("x", {2}).integer("n", 3).doubling_loop("n", "x", "y").output("y", {2}).bytes());
  std::vector<MSTensor> first;
  std::vector<MSTensor> second;
  ASSERT_EQ(runner.Predict({tensor_of({2}, {1, 2})}, &first), kSuccess);
  ASSERT_EQ(runner.Predict({tensor_of({1}, {3})}, &second), kSuccess);
  EXPECT_THAT(values_of(first[0]), ElementsAre(8, 16));
  EXPECT_THAT(values_of(second[0]), ElementsAre(24));
}

TEST(Runner, ABadCallCostsNoWorker) {
  ModelParallelRunner runner = started(dense_model(-1), config_of(1, "0"));
  std::vector<MSTensor> outputs;
  EXPECT_THAT(runner.Predict({}, &outputs), Fails(kLiteError, "1 inputs"));
  EXPECT_THAT(runner.Predict({tensor_of({1, 4}, Floats(4))}, &outputs), Fails(kLiteInputTensorError, "'x'"));
  EXPECT_THAT(runner.Predict({tensor_of({3}, Floats(3))}, &outputs), Fails(kLiteInputTensorError, "'x'"));
  EXPECT_FALSE(runner.Predict({MSTensor(nullptr)}, &outputs));
  EXPECT_THAT(runner.Predict({tensor_of({1, 3}, Floats(3))}, nullptr), Fails(kLiteNullptr));
  EXPECT_THAT(outputs, IsEmpty());
  outputs.resize(2);
  EXPECT_THAT(runner.Predict({tensor_of({1, 3}, Floats(3))}, &outputs), Fails(kLiteParamInvalid, "1 outputs"));
  const auto again = [&](const auto&...) {
    EXPECT_THAT(call(runner), Fails(kLiteReentrantError));
    return true;
  };
  EXPECT_EQ(call(runner, again), kSuccess);
}

/// Starts one more caller than the queue can hold, and gives all their results once one has been turned away.
std::vector<std::future<Status>> overfill(ModelParallelRunner& runner, int queue_size) {
  const auto denied = std::make_shared<std::latch>(1);
  std::vector<std::future<Status>> calls;
  for (int i = 0; i <= queue_size; ++i) {
    calls.push_back(std::async(std::launch::async, [&runner, denied] {
      Status status = call(runner);
      if (!status) denied->count_down();
      return status;
    }));
  }
  denied->wait();
  return calls;
}

TEST(Runner, CallersPastTheQueueAreDenied) {
  ModelParallelRunner runner = started(dense_model(), config_of(1, "3"));
  Occupant occupant(runner);
  std::vector<std::future<Status>> calls = overfill(runner, 3);
  EXPECT_EQ(occupant.let_go(), kSuccess);
  std::vector<StatusCode> codes;
  codes.reserve(calls.size());
  for (std::future<Status>& each : calls) codes.push_back(each.get().StatusCode());
  EXPECT_THAT(codes, testing::UnorderedElementsAre(kSuccess, kSuccess, kSuccess, kLiteServiceDeny));
}

TEST(Runner, AHundredMayWaitByDefault) {
  ModelParallelRunner runner = started(dense_model(), config_of(1));
  Occupant occupant(runner);
  std::vector<std::future<Status>> calls(100);
  for (std::future<Status>& each : calls) each = std::async(std::launch::async, [&] { return call(runner); });
  EXPECT_EQ(calls.back().wait_for(std::chrono::milliseconds(100)), std::future_status::timeout);
  EXPECT_EQ(occupant.let_go(), kSuccess);
  for (std::future<Status>& each : calls) EXPECT_EQ(each.get(), kSuccess);
}

TEST(Runner, MayBeDestroyedWithCallsInFlight) {
  auto runner = std::make_unique<ModelParallelRunner>(started(dense_model(), config_of(1, "2")));
  Occupant occupant(*runner);
  std::vector<std::future<Status>> calls = overfill(*runner, 2);
  runner.reset();
  EXPECT_EQ(occupant.let_go(), kSuccess);
  EXPECT_EQ(std::ranges::count_if(calls, [](std::future<Status>& each) { return each.get().IsOk(); }), 2);
}

TEST(Runner, LimitsEndTheWait) {
  ModelParallelRunner runner = started(dense_model(), config_of(1, "1"));
  const std::vector<MSTensor> inputs = {tensor_of({1, 3}, {1, 2, 3})};
  std::vector<MSTensor> outputs;
  Occupant occupant(runner);
  const auto soon = std::chrono::steady_clock::now() + std::chrono::milliseconds(5);
  EXPECT_THAT(Predict(runner, inputs, &outputs, {.deadline = soon}), Fails(kDeadlineExceeded));
  std::atomic<bool> cancel = false;
  auto waiting = std::async(std::launch::async, [&] { return Predict(runner, inputs, &outputs, {&cancel}); });
  EXPECT_EQ(waiting.wait_for(std::chrono::milliseconds(10)), std::future_status::timeout);
  cancel = true;
  EXPECT_THAT(waiting.get(), Fails(kCancelled));
  EXPECT_EQ(occupant.let_go(), kSuccess);
  ASSERT_EQ(Predict(runner, inputs, &outputs, {}), kSuccess);
  EXPECT_THAT(values_of(outputs[0]), ElementsAre(5.5, 7));
}

}  // namespace
}  // namespace sporeling::test
