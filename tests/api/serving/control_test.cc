#include "include/sporeling/control.h"

#include <future>

#include "api/helpers.h"
#include "support/scoped_limit.h"

namespace sporeling::test {
namespace {

using Clock = std::chrono::steady_clock;

TEST(RunLimits, EndARunAndLeaveTheModelUsable) {
  Model model = built(dense_model());
  const std::vector<MSTensor> inputs = {tensor_of({1, 3}, {1, 2, 3})};
  std::vector<MSTensor> outputs;
  std::atomic<bool> cancel = true;
  EXPECT_THAT(Predict(model, inputs, &outputs, {&cancel}), Fails(kCancelled, "cancelled"));
  EXPECT_THAT(Predict(model, inputs, &outputs, {.deadline = Clock::now()}), Fails(kDeadlineExceeded, "deadline"));
  EXPECT_THAT(Predict(model, inputs, nullptr, {}), Fails(kLiteNullptr));
  cancel = false;
  ASSERT_EQ(Predict(model, inputs, &outputs, {&cancel, Clock::now() + std::chrono::hours(1)}), kSuccess);
  EXPECT_THAT(values_of(outputs.at(0)), ElementsAre(5.5, 7));
}

TEST(RunLimits, EndALoopThatNeverWould) {
  const ScopedLimit any_count("loop_iterations", INT64_MAX);
  Model model = built(OnnxWriter().input("x", {2}).doubling_loop("", "x", "y").output("y", {2}).bytes());
  const std::vector<MSTensor> inputs = {tensor_of({2}, {1, 2})};
  std::vector<MSTensor> outputs;
  EXPECT_THAT(Predict(model, inputs, &outputs, {.deadline = Clock::now() + std::chrono::milliseconds(20)}),
              Fails(kDeadlineExceeded));
  std::atomic<bool> cancel = false;
  auto running = std::async(std::launch::async, [&] { return Predict(model, inputs, &outputs, {&cancel}); });
  EXPECT_EQ(running.wait_for(std::chrono::milliseconds(20)), std::future_status::timeout);
  cancel = true;
  EXPECT_THAT(running.get(), Fails(kCancelled));
  MemoryUse use;
  ASSERT_EQ(PeakMemory(model, &use), kSuccess);
  EXPECT_FALSE(use.is_complete);
}

TEST(PeakMemory, ForetellsWhatTheAllocatorIsAskedFor) {
  const auto allocator = std::make_shared<OddAllocator>();
  Model model = built(chain_model(-1), context_with(allocator));
  MemoryUse use;
  EXPECT_THAT(PeakMemory(model, &use), Fails(kLiteInputTensorError, "'x'"));
  EXPECT_THAT(PeakMemory(model, &use, {{1, 5}}), Fails(kLiteInputTensorError, "[1, 5]"));
  EXPECT_THAT(PeakMemory(model, nullptr), Fails(kLiteNullptr));
  EXPECT_THAT(PeakMemory(Model(), &use), Fails(kLiteNullptr));
  ASSERT_EQ(PeakMemory(model, &use, {{int64_t{1} << 32, kRotationSize}}), kSuccess);
  EXPECT_GT(use.workspace, size_t{1} << 40);
  ASSERT_EQ(PeakMemory(model, &use, {{50, kRotationSize}}), kSuccess);
  EXPECT_THAT(allocator->blocks, IsEmpty());
  EXPECT_TRUE(use.is_complete);
  EXPECT_EQ(use.weights, kRotationSize * kRotationSize * sizeof(float));

  ASSERT_TRUE(model.Resize(model.GetInputs(), {{50, kRotationSize}}));
  ASSERT_EQ(run(model, chain_values(50)), chain_values(50, 4));
  EXPECT_EQ(allocator->bytes(), use.total() - use.weights);
}

TEST(ReleaseMemory, GivesBackTheWorkspaceAndKeepsTheTensors) {
  const auto allocator = std::make_shared<OddAllocator>();
  Model model = built(chain_model(50), context_with(allocator));
  ASSERT_EQ(run(model, chain_values(50)), chain_values(50, 4));
  ASSERT_EQ(ReleaseMemory(model), kSuccess);
  EXPECT_EQ(allocator->bytes(), 2 * model.GetInputs()[0].DataSize());
  EXPECT_EQ(values_of(model.GetOutputs()[0]), chain_values(50, 4));
  allocator->is_exhausted = true;
  EXPECT_THAT(model.Predict(), Fails(kLiteMemoryFailed));
  allocator->is_exhausted = false;
  EXPECT_EQ(run(model, chain_values(50, 2)), chain_values(50, 8));

  Model unbuilt;
  ModelParallelRunner runner;
  EXPECT_THAT(ReleaseMemory(unbuilt), Fails(kLiteNullptr));
  EXPECT_THAT(ReleaseMemory(runner), Fails(kLiteNullptr));
}

}  // namespace
}  // namespace sporeling::test
