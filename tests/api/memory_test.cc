#include "api/heap.h"
#include "api/helpers.h"

namespace sporeling::test {
namespace {

TEST(Memory, TheLibrarysAllocationsAreCounted) {
  Model model = built(dense_model());
  EXPECT_GT(allocations_in([&] { model.GetInputs(); }), 0);
}

TEST(Memory, AWarmRunAllocatesNothing) {
  for (const int threads : {1, 3}) {
    Model model = built(rotation_model(), cpu_context(threads));
    fill(model.GetInputs()[0], rotation_input(1));
    const std::vector<MSTensor> foreign{tensor_of({kRotationSize, kRotationSize}, rotation_input(2))};
    std::vector<MSTensor> outputs;
    ASSERT_EQ(model.Predict(foreign, &outputs), kSuccess);

    int successes = 0;
    const auto predict = [&] {
      for (int round = 0; round < 5; ++round) {
        successes += model.Predict(foreign, &outputs) && model.Predict() && outputs[0].Data() ? 1 : 0;
      }
    };
    EXPECT_EQ(allocations_in(predict), 0) << threads << " threads";
    EXPECT_EQ(successes, 5);
    EXPECT_EQ(values_of(outputs[0]), rotation_output(1));
  }
}

TEST(Memory, NorDoesOneOnMisalignedOverlappingBuffers) {
  Model model = built(dense_model());
  std::vector<char> memory(16);
  MSTensor input = model.GetInputs()[0];
  MSTensor output = model.GetOutputs()[0];
  const auto predict = [&] {
    input.SetData(&memory[1], false);
    output.SetData(&memory[4], false);
    EXPECT_TRUE(model.Predict());
  };
  predict();
  fill(input, {1, 2, 3});
  EXPECT_EQ(allocations_in(std::ref(predict)), 0);
  EXPECT_THAT(values_of(output), ElementsAre(5.5, 7));
}

TEST(Memory, ACallersAllocatorSuppliesTensorsAndLivesAsLongAsThey) {
  auto allocator = std::make_shared<OddAllocator>();
  const std::weak_ptr<OddAllocator> watch = allocator;
  MSTensor output;
  {
    Model model = built(dense_model(), context_with(allocator));
    EXPECT_THAT(run(model, {1, 2, 3}), ElementsAre(5.5, 7));
    output = model.GetOutputs()[0];
    EXPECT_TRUE(allocator->blocks.contains(model.GetInputs()[0].Data().get()));
  }
  EXPECT_THAT(allocator->blocks, ElementsAre(testing::Key(output.Data().get())));
  allocator = nullptr;
  EXPECT_FALSE(watch.expired());
  output = MSTensor();
  EXPECT_TRUE(watch.expired());
}

TEST(Memory, AnExhaustedAllocatorFailsARunAndNoMore) {
  const auto allocator = std::make_shared<OddAllocator>();
  Model model = built(dense_model(), context_with(allocator));
  fill(model.GetInputs()[0], {1, 2, 3});
  allocator->is_exhausted = true;
  EXPECT_THAT(model.Predict(), Fails(kLiteMemoryFailed, "cannot allocate"));
  allocator->is_exhausted = false;
  EXPECT_THAT(run(model, {1, 2, 3}), ElementsAre(5.5, 7));
}

}  // namespace
}  // namespace sporeling::test
