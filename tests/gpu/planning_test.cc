#include <gmock/gmock.h>

#include <thread>

#include "base/failures.h"
#include "gpu/harness.h"
#include "ir/ops/gather.h"
#include "runtime/harness.h"
#include "runtime/reference_run.h"

namespace sporeling::gpu {
namespace {

using testing::HasSubstr;
using testing::Not;

Device& device() { return device_as(Style::kAsOnACpu); }

/// The device has no kernel for it.
Symbol running_sum(const Symbol& x) { return apply(RunningSum{1}, x); }

std::string checked_steps(const Graph& graph, Device& on = device(), const Options& options = {}) {
  Random random(1);
  return check_on(on, graph, random_inputs(graph, random), options);
}

int count_of(const std::string& steps, const std::string& name) {
  int count = 0;
  for (size_t at = steps.find(name); at != steps.npos; at = steps.find(name, at + 1)) ++count;
  return count;
}

Graph layers(int count, int64_t rows, int64_t width) {
  Sketch sketch;
  Symbol x = sketch.input({rows, width});
  for (int layer = 0; layer < count; ++layer) x = dense(x, width);
  return sketch.finish({x});
}

TEST(Planning, ARunWaitsOnceForAllItsOutputs) {
  Sketch sketch;
  const Symbol first = dense(sketch.input({8, 16}), 16);
  const std::string steps = checked_steps(sketch.finish({first, dense(first, 16)}));
  EXPECT_EQ(steps,
            "gpu upload [8, 16]\ngpu product 8x16x16 +1\ngpu product 8x16x16 +1\n"
            "gpu download [8, 16]\ngpu download [8, 16]\ngpu wait\n");
}

TEST(Planning, BranchesShareOneVisitToTheCpu) {
  Sketch sketch;
  const Symbol x = sketch.input({8, 16});
  std::vector<Symbol> branches;
  branches.reserve(3);
  for (int branch = 0; branch < 3; ++branch) branches.push_back(dense(running_sum(dense(x, 16)), 16));
  const std::string steps = checked_steps(sketch.finish(branches));
  EXPECT_EQ(count_of(steps, "reference RunningSum"), 3);
  EXPECT_EQ(count_of(steps, "gpu product"), 6);
  EXPECT_EQ(count_of(steps, "gpu wait"), 2);
}

TEST(Planning, AValueThatTheCpuDoesNotNeedStaysOnTheDevice) {
  Sketch sketch;
  const Symbol kept = dense(sketch.input({8, 16}), 16);
  const std::string steps = checked_steps(sketch.finish({dense(running_sum(dense(kept, 16)), 16) + kept}));
  EXPECT_EQ(count_of(steps, "gpu download"), 2);
  EXPECT_EQ(count_of(steps, "gpu upload"), 2);
}

TEST(Planning, LightNodesAreNotWorthACrossing) {
  Sketch sketch;
  const Symbol x = relu(sketch.input({8, 16}));
  EXPECT_THAT(checked_steps(sketch.finish({softmax(running_sum(relu(running_sum(x))))})), Not(HasSubstr("gpu")));
}

TEST(Planning, TheSameProgramsServeEverySize) {
  Session session = session_on(device(), layers(2, 8, 16));
  const Graph& graph = session.graph();
  Random random(2);
  for (const int64_t rows : {9, 40, 1, 9}) {
    session.resize(std::vector<Shape>{{rows, 16}});
    const Tensor x = random_tensor({DType::kF32, {rows, 16}}, random);
    const Graph sized = layers(2, rows, 16);
    EXPECT_TRUE(is_close(session.compute({&x, 1})[0], evaluate_graph(sized, {&x, 1})[graph.outputs[0].value]));
  }
}

TEST(Planning, ABadIndexIsAnErrorThatNamesItsNode) {
  Sketch sketch;
  const Symbol picked = sketch.add(Gather{0}, {sketch.weights({5, 16}), sketch.input({2}, DType::kI64)});
  Session session = session_on(device(), sketch.finish({picked}));
  const auto run = [&](int64_t index) {
    const Tensor indices = Tensor::copy_of({DType::kI64, {2}}, std::array<int64_t, 2>{0, index}.data());
    session.compute({&indices, 1});
  };
  for (const int64_t index : {int64_t{5}, int64_t{-6}, int64_t{1} << 32}) {
    EXPECT_TRUE(fails([&] { run(index); }, Fault::kInvalidInput, "(Gather): an index is outside an axis of extent 5"));
    EXPECT_NO_THROW(run(-5));
  }
}

TEST(Planning, AnObserverGetsTheDevicesTimeForItsNodesAlone) {
  Sketch sketch;
  const Graph graph = sketch.finish({running_sum(matmul(sketch.input({8, 16}), sketch.weights({16, 16})))});
  Session session = session_on(device(), graph);
  const std::vector<Tensor> inputs = random_inputs(graph, sketch.random);
  const std::vector<Tensor> expected = evaluate_graph(graph, inputs);
  const Buffers buffers(session, inputs);
  std::map<std::string, bool> is_timed;
  session.observe(buffers.inputs, buffers.outputs, [&](const Observation& seen) {
    if (!seen.has_run) return;
    is_timed[seen.origin.type] = seen.device_seconds.value_or(0) > 0;
    EXPECT_TRUE(is_close(seen.outputs[0], expected[seen.origin.outputs[0].value]));
  });
  EXPECT_EQ(is_timed, (std::map<std::string, bool>{{"MatMul", true}, {"RunningSum", false}}));
}

TEST(Planning, ThreadsShareAProgram) {
  const Graph graph = layers(3, 8, 16);
  const auto program = std::make_shared<const Program>(graph, kernels::best(), make_accelerator(device(), {}));
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int seed = 0; seed < 4; ++seed) {
    threads.emplace_back([&, seed] {
      Session session(program, {});
      Random random(seed);
      for (int turn = 0; turn < 20; ++turn) {
        const std::vector<Tensor> inputs = random_inputs(graph, random);
        EXPECT_TRUE(is_close(session.compute(inputs)[0], evaluate_graph(graph, inputs)[graph.outputs[0].value]));
      }
    });
  }
}

Description with_memory(int64_t in_all, int64_t largest_buffer) {
  Description description = description_as(Style::kAsOnACpu);
  description.memory_bytes = in_all;
  description.largest_buffer = largest_buffer;
  return description;
}

// Each value of `layers(n, 256, 16)` takes 16 KiB.

TEST(DeviceMemory, ValuesTakeTurnsInTheArena) {
  Device small(with_memory(64 << 10, 64 << 10), "");
  checked_steps(layers(10, 256, 16), small);
}

TEST(DeviceMemory, AnArenaLargerThanAnyBufferIsSeveral) {
  Device small(with_memory(64 << 10, 16 << 10), "");
  checked_steps(layers(10, 256, 16), small);
}

TEST(DeviceMemory, PlansShareTheirWeights) {
  Device small(with_memory(100 << 10, 64 << 10), "");
  Session session = session_on(small, layers(1, 4, 128));
  EXPECT_NO_THROW(session.resize(std::vector<Shape>{{5, 128}}));
  EXPECT_TRUE(fails([&] { session_on(small, layers(1, 4, 128)); }, Fault::kOutOfMemory, "in use: it has 102400"));
}

TEST(DeviceMemory, AResizeThatDoesNotFitChangesNothing) {
  Device small(with_memory(64 << 10, 32 << 10), "");
  const Graph graph = layers(2, 8, 16);
  Session session = session_on(small, graph);
  EXPECT_TRUE(fails(
      [&] {
        session.resize(std::vector<Shape>{{1024, 16}});
      },
      Fault::kOutOfMemory, "largest buffer has 32768"));
  Random random(3);
  const std::vector<Tensor> inputs = random_inputs(graph, random);
  EXPECT_TRUE(is_close(session.compute(inputs)[0], evaluate_graph(graph, inputs)[graph.outputs[0].value]));
}

TEST(DeviceMemory, WhatDoesNotFitFallsBackIfItMay) {
  Device small(with_memory(64 << 10, 32 << 10), "");
  EXPECT_THAT(checked_steps(layers(1, 4, 128), small, {.may_fall_back = true}), Not(HasSubstr("gpu")));
  EXPECT_THAT(checked_steps(layers(1, 2048, 16), small, {.may_fall_back = true}), Not(HasSubstr("gpu")));
  EXPECT_THAT(checked_steps(layers(1, 8, 16), small, {.may_fall_back = true}), HasSubstr("gpu product"));
}

TEST(DeviceMemory, HalvesTakeHalf) {
  Device small(with_memory(48 << 10, 48 << 10), "");
  checked_steps(layers(1, 4, 128), small, {.stores_halves = true});
}

}  // namespace
}  // namespace sporeling::gpu
