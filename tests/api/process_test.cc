#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cfenv>
#include <filesystem>
#include <limits>
#include <thread>

#include "api/helpers.h"

namespace sporeling::test {
namespace {

cpu_set_t affinity() {
  cpu_set_t cpus;
  EXPECT_EQ(sched_getaffinity(0, sizeof cpus, &cpus), 0);
  return cpus;
}

ptrdiff_t threads_in_process() { return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {}); }

int threads_chosen_for(const std::shared_ptr<Context>& context) {
  built(dense_model(), context);
  return context->GetThreadNum();
}

/// Whether `check` holds in a forked child. A child that hangs is ended.
bool holds_in_child(const std::function<bool()>& check) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(check() ? 0 : 1);
  }
  int status = -1;
  return waitpid(child, &status, 0) == child && status == 0;
}

TEST(Threads, TheDefaultCountFollowsTheAffinityMask) {
  const cpu_set_t allowed = affinity();
  EXPECT_THAT(threads_chosen_for(cpu_context(0)), AllOf(testing::Ge(1), testing::Le(CPU_COUNT(&allowed))));
  std::thread([] {
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    EXPECT_EQ(threads_chosen_for(cpu_context(0)), 1);
  }).join();
}

TEST(Threads, ACoreListLimitsTheDefaultAndLeavesTheCallersMaskAlone) {
  const cpu_set_t before = affinity();
  const auto context = cpu_context(0);
  context->SetThreadAffinity(std::vector(2, sched_getcpu()));
  Model model = built(rotation_model(), context);
  EXPECT_EQ(context->GetThreadNum(), 1);
  EXPECT_EQ(run(model, rotation_input(1)), rotation_output(1));
  const cpu_set_t after = affinity();
  EXPECT_TRUE(CPU_EQUAL(&before, &after));
}

TEST(Threads, AskingForOneStartsNone) {
  EXPECT_TRUE(holds_in_child([] {
    const ptrdiff_t before = threads_in_process();
    Model model = built(rotation_model(), cpu_context(1));
    return run(model, rotation_input(1)) == rotation_output(1) && threads_in_process() == before;
  }));
}

TEST(Threads, SeveralModelsBuildAndRunAtOnce) {
  const std::string file = rotation_model();
  const auto shared_context = cpu_context(2);
  std::vector<std::jthread> threads;
  for (const float first : {0.0F, 1e5F, 2e5F, 3e5F}) {
    threads.emplace_back([&, first] {
      Model model = built(file, shared_context);
      for (const float start : {first, first + 1, first + 2, first + 3, first + 4}) {
        EXPECT_TRUE(run(model, rotation_input(start)) == rotation_output(start));
      }
    });
  }
}

TEST(Threads, RunsOfOneModelTakeTurns) {
  Model model = built(dense_model());
  const auto predict = [&](const Floats& input, const Floats& expected) {
    const auto check = [&](auto&, const std::vector<MSTensor>& outputs, const MSCallBackParam& node) {
      std::this_thread::yield();
      EXPECT_TRUE(node.node_name != "rectify" || values_of(outputs[0]) == expected);
      return true;
    };
    std::vector<MSTensor> outputs;
    for (int round = 0; round < 50; ++round) {
      EXPECT_EQ(model.Predict({tensor_of({1, 3}, input)}, &outputs, nullptr, check), kSuccess);
    }
  };
  const std::jthread other(predict, Floats{1, 2, 3}, Floats{5.5, 7});
  predict({4, -3, 2}, {0, 1});
}

TEST(Threads, EachHasItsOwnLastError) {
  Model().Predict();
  std::thread([] {
    EXPECT_STREQ(SporelingLastError(), "");
    MSTensor(nullptr).MutableData();
    EXPECT_THAT(SporelingLastError(), HasSubstr("null"));
  }).join();
  EXPECT_THAT(SporelingLastError(), HasSubstr("not been built"));
}

bool runs_and_is_destroyed(Model& model) {
  const bool is_right = run(model, rotation_input(2)) == rotation_output(2);
  model = Model();
  return is_right;
}

TEST(Fork, AChildRunsAndDestroysAModel) {
  Model model = built(rotation_model(), cpu_context(3));
  ASSERT_EQ(run(model, rotation_input(1)), rotation_output(1));
  EXPECT_TRUE(holds_in_child([&] { return runs_and_is_destroyed(model); }));
  EXPECT_EQ(run(model, rotation_input(3)), rotation_output(3));
}

TEST(Fork, AlsoWhileAnotherThreadIsRunningIt) {
  Model model = built(rotation_model(), cpu_context(3));
  ASSERT_EQ(run(model, rotation_input(1)), rotation_output(1));
  std::atomic<int> runs = 0;
  const std::jthread runner([&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); ++runs) model.Predict();
  });
  while (runs == 0) std::this_thread::yield();
  for (int round = 0; round < 10; ++round) ASSERT_TRUE(holds_in_child([&] { return runs_and_is_destroyed(model); }));
}

/// Whether this thread flushes denormals, as operands or as results.
bool flushes_denormals() {
  volatile float least = std::numeric_limits<float>::denorm_min();
  return least * 2 == 0;
}

class FloatingPoint : public testing::Test {
 protected:
  FloatingPoint() {
    // The products overflow, underflow and round.
    fill(model_.GetInputs()[0], {3e38F, 1e-30F, 0.1F});
    std::fesetround(FE_UPWARD);
  }
  ~FloatingPoint() override { std::fesetenv(FE_DFL_ENV); }

  static void expect_callers_controls() {
    volatile float one = 1;
    EXPECT_EQ(std::fegetround(), FE_UPWARD);
    EXPECT_GT(one + 1e-20F, 1);
    EXPECT_FALSE(flushes_denormals());
  }

  Model model_ = built(OnnxWriter().input("x", {3}).node("square", "Mul", {"x", "x"}, "y").output("y", {3}).bytes());
};

TEST_F(FloatingPoint, TheCallersStateComesBackUnchanged) {
  std::feclearexcept(FE_ALL_EXCEPT);
  std::feraiseexcept(FE_DIVBYZERO);
  const Status status = model_.Predict();
  EXPECT_EQ(std::fetestexcept(FE_ALL_EXCEPT), FE_DIVBYZERO);
  EXPECT_EQ(status, kSuccess);
  expect_callers_controls();
  // Nor does it reach the kernels: rounded upwards, 1e-60 would not be zero.
  EXPECT_EQ(values_of(model_.GetOutputs()[0]).at(1), 0);
}

TEST_F(FloatingPoint, AlsoFromBuildingResizingAndAFailedRun) {
  Model other = built(dense_model());
  EXPECT_EQ(other.Resize(other.GetInputs(), {{2, 3}}), kSuccess);
  EXPECT_TRUE(model_.Predict(nullptr, [](auto&...) -> bool { throw 7; }).IsError());
  expect_callers_controls();
}

TEST_F(FloatingPoint, CallbacksRunInTheCallersState) {
  const auto check = [](auto&...) {
    expect_callers_controls();
    return true;
  };
  EXPECT_EQ(model_.Predict(check, check), kSuccess);
}

}  // namespace
}  // namespace sporeling::test
