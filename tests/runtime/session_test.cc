#include <gmock/gmock.h>

#include <cfenv>
#include <cstring>
#include <thread>

#include "api/heap.h"
#include "base/failures.h"
#include "base/memory.h"
#include "ir/ops/gather.h"
#include "passes/pipeline.h"
#include "runtime/harness.h"
#include "runtime/reference_run.h"
#include "support/sketch.h"
#include "support/tensors.h"

namespace sporeling {
namespace {

using X = const Symbol&;
using Shapes = std::vector<Shape>;
using testing::ElementsAre;

std::shared_ptr<const Program> program_of(const Shape& shape, const std::function<Symbol(X)>& formula) {
  Sketch sketch;
  return std::make_shared<const Program>(sketch.finish({formula(sketch.input(shape))}));
}

/// Takes any batch, height and width, but only 3 channels.
std::shared_ptr<const Program> classifier(const Shape& shape = {1, 3, 8, 8}) {
  return program_of(shape, [](X x) {
    const Symbol features = conv(relu(conv(relu(conv(x, 16, 3)), 16, 3)), 16, 3, 2, 16);
    return dense(reshaped(mean(features, {2, 3}), {-1, 16}), 5);
  });
}

testing::AssertionResult runs_correctly(Session& session) {
  const Graph graph = specialize(session.graph(), Shapes{session.input_types()[0].shape});
  Random random(1);
  const std::vector<Tensor> inputs = random_inputs(graph, random);
  const Buffers buffers(session, inputs);
  session.run(buffers.inputs, buffers.outputs);
  return is_close(buffers.results[0], evaluate_graph(graph, inputs)[graph.outputs[0].value]);
}

TEST(Session, IsUnsizedUntilItsDynamicInputsHaveShapes) {
  Session session(classifier({kDynamic, 3, kDynamic, kDynamic}), {});
  EXPECT_FALSE(session.is_sized());
  EXPECT_EQ(concat(session.output_types()[0]), "float32[?, 5]");
  session.resize(Shapes{{2, 3, 5, 7}});
  ASSERT_TRUE(session.is_sized());
  EXPECT_EQ(concat(session.input_types()[0], session.output_types()[0]), "float32[2, 3, 5, 7]float32[2, 5]");
  EXPECT_TRUE(runs_correctly(session));
}

TEST(Session, FollowsMoreSizesThanTheProgramKeepsPlansFor) {
  const auto program = classifier();
  Session unchanged(program, {});
  Session session(program, {.threads = 2});
  for (int64_t i = 0; i < 24; ++i) {
    session.resize(Shapes{{i % 3, 3, 1 + i * 7 % 20, 1 + i * 5 % 17}});
    ASSERT_TRUE(runs_correctly(session)) << concat(session.input_types()[0]);
  }
  EXPECT_TRUE(runs_correctly(unchanged));
}

TEST(Session, StaysAsItWasWhenAResizeIsRefused) {
  Session session(classifier(), {});
  const auto refuses = [&](const Shapes& shapes, const char* cause) {
    return fails([&] { session.resize(shapes); }, Fault::kInvalidInput, cause);
  };
  EXPECT_TRUE(refuses({}, "1 inputs, but 0 shapes"));
  EXPECT_TRUE(refuses({{3, 8, 8}}, "input 'x0' is float32[1, 3, 8, 8]"));
  EXPECT_TRUE(refuses({{kDynamic, 3, 8, 8}}, "cannot take the shape"));
  EXPECT_TRUE(refuses({{1, 4, 8, 8}}, "node 'v2' (Conv)"));
  EXPECT_TRUE(refuses({{1, 3, int64_t{1} << 40, int64_t{1} << 40}}, "cannot take"));
  EXPECT_TRUE(fails(
      [&] {
        session.resize(Shapes{{1 << 16, 3, 1 << 10, 1 << 10}});
      },
      Fault::kOutOfMemory, "'memory_bytes'"));
  EXPECT_EQ(concat(session.input_types()[0], session.output_types()[0]), "float32[1, 3, 8, 8]float32[1, 5]");
  EXPECT_TRUE(runs_correctly(session));
}

TEST(Session, StaysAsItWasWhicheverAllocationOfAResizeFails) {
  const auto program = program_of({1, 4}, [](X x) { return softmax(dense(relu(x), 8)); });
  Session session(program, {});
  const Shapes larger = {{9, 4}};
  bool is_resized = false;
  for (size_t index = 0; !is_resized; ++index) {
    test::fail_allocation(index, false, [&] {
      try {
        session.resize(larger);
        is_resized = true;
      } catch (const std::exception&) {  // The API turns std::bad_alloc and Error alike into a status.
      }
    });
    ASSERT_EQ(session.input_types()[0].shape[0], is_resized ? 9 : 1) << "allocation " << index;
    ASSERT_TRUE(runs_correctly(session)) << "allocation " << index;
  }
}

TEST(Session, AsksForAnArenaOnlyWhenItNeedsALargerOne) {
  std::vector<std::weak_ptr<std::byte>> arenas;
  const auto allocate = [&](size_t size) {
    std::shared_ptr<std::byte> arena = allocate_bytes(size);
    arenas.push_back(arena);
    return arena;
  };
  Session session(classifier(), {.allocate = allocate});
  session.resize(Shapes{{1, 3, 2, 2}});
  EXPECT_EQ(arenas.size(), 1U);
  session.resize(Shapes{{4, 3, 30, 30}});
  ASSERT_EQ(arenas.size(), 2U);
  EXPECT_TRUE(arenas[0].expired());
}

TEST(Session, NamesTheNodeThatMeetsABadValueAndRunsAgainAfterwards) {
  Sketch sketch;
  const Symbol table = sketch.constant(make_tensor(DType::kF32, {3}, {10, 20, 30}));
  const Symbol picked = sketch.add(Gather{0}, {table, sketch.input({2}, DType::kI64)});
  Session session(std::make_shared<const Program>(sketch.finish({picked})), {.threads = 2});
  const Buffers bad(session, {{make_tensor(DType::kI64, {2}, {0, 3})}});
  const Buffers good(session, {{make_tensor(DType::kI64, {2}, {-1, 1})}});
  EXPECT_TRUE(fails([&] { session.run(bad.inputs, bad.outputs); }, Fault::kInvalidInput, "node 'v2' (Gather): "));
  session.run(good.inputs, good.outputs);
  EXPECT_THAT(values_of(good.results[0]), ElementsAre(30, 20));
}

TEST(Session, FlushesDenormalsOnEveryThreadAndRestoresTheCallersFloatState) {
  constexpr int64_t kCount = 200'000;
  const Tensor denormals({DType::kF32, {kCount}});
  std::fill_n(denormals.elements<float>().data(), kCount, 0x1p-140F);
  const std::vector<float> zeros(kCount);
  for (const kernels::Kernels* kernels : kernel_sets()) {
    Sketch sketch;
    const Graph graph = sketch.finish({sketch.input({kCount}) * 0x1p100});
    Session session(std::make_shared<const Program>(graph, *kernels), {.threads = 3});
    const Buffers buffers(session, {{denormals}});
    std::fesetround(FE_UPWARD);
    std::feclearexcept(FE_ALL_EXCEPT);
    session.run(buffers.inputs, buffers.outputs);
    EXPECT_EQ(std::fetestexcept(FE_ALL_EXCEPT), 0);
    const volatile float denormal = 0x1p-140F;
    EXPECT_GT(denormal + 1, 1) << "denormals count again, and rounding is upward again";
    std::fesetround(FE_TONEAREST);
    EXPECT_EQ(std::memcmp(buffers.outputs[0], zeros.data(), byte_size(denormals.type())), 0) << kernels->name;
  }
}

TEST(Session, ShowsAnObserverEachNodeBeforeAndAfterItRuns) {
  Session session(program_of({2}, [](X x) { return relu(x * 2); }), {});
  const Buffers buffers(session, {{make_tensor(DType::kF32, {2}, {-1, 3})}});
  std::vector<std::string> seen;
  session.observe(buffers.inputs, buffers.outputs, [&](const Observation& now) {
    std::string& line = seen.emplace_back(now.origin.name + ":");
    for (const Tensor& input : now.inputs) line += concat(" ", load<int64_t>(input, 0));
    line += now.has_run ? concat(" gave ", load<int64_t>(now.outputs[0], 0)) : concat(" gives ", now.outputs[0].type());
  });
  EXPECT_THAT(seen,
              ElementsAre("v2: -1 2 gives float32[2]", "v2: -1 2 gave -2", "v3: -2 gives float32[2]", "v3: -2 gave 0"));
  EXPECT_THAT(values_of(buffers.results[0]), ElementsAre(0, 6));
}

TEST(Session, RunsAgainAfterAnObserverThrows) {
  Session session(classifier(), {.threads = 2});
  Random random(1);
  const Buffers buffers(session, random_inputs(session.graph(), random));
  const Observer stop = [](const Observation&) { fail(Fault::kInvalidArgument, "stop"); };
  EXPECT_TRUE(fails([&] { session.observe(buffers.inputs, buffers.outputs, stop); }, Fault::kInvalidArgument, "stop"));
  EXPECT_TRUE(runs_correctly(session));
}

TEST(Session, ProfilesStepsWithTheirNodesAndFlops) {
  Session session(program_of({3, 4}, [](X x) { return softmax(dense(x, 5)); }), {});
  Random random(1);
  const Buffers buffers(session, random_inputs(session.graph(), random));
  const std::vector<StepTime> steps = session.profile(buffers.inputs, buffers.outputs);
  ASSERT_EQ(steps.size(), 2U);
  EXPECT_EQ(steps[0].node + " " + steps[1].node, "v2 v5");
  EXPECT_EQ(steps[0].flops, 2 * 3 * 4 * 5);
  EXPECT_EQ(session.flops(), 2 * 3 * 4 * 5);
}

TEST(Program, KeepsAPlanForEachPurposeAndSize) {
  using enum Purpose;
  const auto program = classifier();
  const auto plan_for = [&](int64_t width, Purpose purpose) {
    const Value input = Tensor::borrow({DType::kF32, {1, 3, 4, width}}, nullptr);
    return program->first_phase({&input, 1}, purpose);
  };
  const auto plan = plan_for(4, kSpeed);
  EXPECT_NE(plan_for(4, kObservation), plan);
  EXPECT_NE(plan_for(5, kSpeed), plan);
  EXPECT_EQ(plan_for(4, kSpeed), plan);
  for (int64_t width = 6; width < 100; ++width) plan_for(width, kSpeed);
  EXPECT_EQ(plan.use_count(), 1) << "the cache is bounded";
}

TEST(Program, ServesSessionsOnSeveralThreadsAtOnce) {
  const auto program = classifier();
  std::vector<std::thread> threads;
  for (const int64_t first : {1, 2, 3}) {
    threads.emplace_back([&, first] {
      Session session(program, {.threads = 2});
      for (int64_t side = first; side < first + 10; ++side) {
        session.resize(Shapes{{1, 3, side, side}});
        EXPECT_TRUE(runs_correctly(session));
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
}

}  // namespace
}  // namespace sporeling
