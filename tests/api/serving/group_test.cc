#include <fstream>
#include <thread>

#include "api/helpers.h"
#include "include/api/model_group.h"
#include "include/sporeling/control.h"

namespace sporeling::test {
namespace {

size_t workspace_of(const Model& model) {
  MemoryUse use;
  EXPECT_EQ(PeakMemory(model, &use), kSuccess);
  return use.workspace;
}

TEST(Group, PathsShareOneWorkspaceOfTheLargestSize) {
  const TemporaryFile small(chain_model(8));
  const TemporaryFile large(chain_model(64, 3));
  const auto allocator = std::make_shared<OddAllocator>();
  ModelGroup group;
  ASSERT_EQ(group.AddModel({small.path(), large.path()}), kSuccess);
  ASSERT_EQ(group.CalMaxSizeOfWorkspace(kMindIR, context_with(allocator)), kSuccess);
  ASSERT_EQ(allocator->blocks.size(), 1);
  const void* const block = allocator->blocks.begin()->first;

  Model a;
  Model b;
  ASSERT_EQ(a.Build(small.path(), kMindIR, context_with(allocator)), kSuccess);
  ASSERT_EQ(b.Build(testing::TempDir() + "./" + large.path().substr(testing::TempDir().size()), kMindIR,
                    context_with(allocator)),
            kSuccess);
  EXPECT_THAT(allocator->blocks, ElementsAre(testing::Key(block)));
  EXPECT_EQ(allocator->bytes(), workspace_of(b));
  EXPECT_EQ(run(a, chain_values(8)), chain_values(8, 4));
  EXPECT_EQ(run(b, chain_values(64)), chain_values(64, 9));
}

TEST(Group, BuffersShareAWorkspaceThatGrowsAndOutlivesTheGroup) {
  const std::string first = chain_model(8);
  const std::string second = chain_model(16, 3);
  const auto allocator = std::make_shared<OddAllocator>();
  std::optional<ModelGroup> group(std::in_place);
  ASSERT_EQ(
      group->AddModel({std::pair<const void*, size_t>(first.data(), first.size()), {second.data(), second.size()}}),
      kSuccess);
  Model a = built(first, context_with(allocator));
  Model b = built(second, context_with(allocator));
  group.reset();
  ASSERT_TRUE(a.Resize(a.GetInputs(), {{100, kRotationSize}}));
  EXPECT_EQ(allocator->bytes(), workspace_of(a));
  const Model outsider = built(first, context_with(allocator));
  EXPECT_EQ(allocator->blocks.size(), 2);
  EXPECT_EQ(run(b, chain_values(16)), chain_values(16, 9));
  EXPECT_EQ(run(a, chain_values(100)), chain_values(100, 4));
}

TEST(Group, OverlappingRunsTakeTurns) {
  std::vector<Model> models = {built(chain_model(32, 1)), built(chain_model(32, 2)), built(chain_model(32, 3))};
  ASSERT_EQ(ModelGroup().AddModel(models), kSuccess);
  std::vector<std::jthread> threads;
  threads.reserve(models.size());
  for (int i = 0; i < 3; ++i) {
    threads.emplace_back([&, i] {
      Model& own = models[i];
      // A chain, since TSan cannot see that the turn would keep a ring from closing.
      Model& next = models[std::min(i + 1, 2)];
      const auto read_another = [&](const auto&...) { return !next.GetOutputTensorNames().empty(); };
      for (int rows = 30; rows < 50; ++rows) {
        ASSERT_TRUE(own.Resize(own.GetInputs(), {{rows, kRotationSize}}));
        EXPECT_EQ(run(own, chain_values(rows)), chain_values(rows, static_cast<float>((i + 1) * (i + 1))));
        if (rows % 8 == 0) {
          EXPECT_TRUE(own.Predict(read_another) && ReleaseMemory(own));
        }
      }
    });
  }
}

TEST(Group, ACallbackMayRunAnotherMemberOnlyIfTheyShareNoWorkspace) {
  for (const ModelGroupFlag flag : {ModelGroupFlag::kShareWeight, ModelGroupFlag::kShareWeightAndWorkspace}) {
    std::vector<Model> models(2);
    ASSERT_EQ(ModelGroup(flag).AddModel(models), kSuccess);
    for (Model& model : models) {
      ASSERT_EQ(build(model, chain_model(4)), kSuccess);
      fill(model.GetInputs()[0], chain_values(4));
    }
    Status inner;
    EXPECT_EQ(models[0].Predict([&](const auto&...) { return (inner = models[1].Predict()).IsOk(); }), kSuccess);
    EXPECT_EQ(inner, flag == ModelGroupFlag::kShareWeight ? kSuccess : kLiteReentrantError);
    EXPECT_EQ(values_of(models[0].GetOutputs()[0]), chain_values(4, 4));
  }
}

TEST(Group, NewWeightsAreOneMembersAlone) {
  std::vector<Model> models(2);
  ASSERT_EQ(ModelGroup(ModelGroupFlag::kShareWeight).AddModel(models), kSuccess);
  for (Model& model : models) ASSERT_EQ(build(model, dense_model()), kSuccess);
  MSTensor bias = tensor_of({2}, {10, 20});
  bias.SetTensorName("b");
  ASSERT_EQ(models[0].UpdateWeights({bias}), kSuccess);
  EXPECT_THAT(run(models[0], {1, 2, 3}), ElementsAre(15, 28));
  EXPECT_THAT(run(models[1], {1, 2, 3}), ElementsAre(5.5, 7));
}

TEST(Group, AFileThatHasChangedSharesNothingStale) {
  const auto raw = [](float value) { return std::string(reinterpret_cast<const char*>(&value), sizeof(value)); };
  const TemporaryFile weights(raw(2));
  const std::string location = weights.path().substr(testing::TempDir().size());
  const auto model_with = [&](const std::string& type) {
    return OnnxWriter()
        .input("x", {1})
        .external_weight("w", {1}, location)
        .node("n", type, {"x", "w"}, "y")
        .output("y", {1})
        .bytes();
  };
  const TemporaryFile file(model_with("Mul"));
  ModelGroup group;
  ASSERT_EQ(group.AddModel(std::vector{file.path()}), kSuccess);
  std::vector<Model> models(3);
  ASSERT_EQ(models[0].Build(file.path(), kMindIR, cpu_context()), kSuccess);
  std::ofstream(weights.path(), std::ios::binary) << raw(3);
  ASSERT_EQ(models[1].Build(file.path(), kMindIR, cpu_context()), kSuccess);
  std::ofstream(file.path(), std::ios::binary) << model_with("Add");
  ASSERT_EQ(models[2].Build(file.path(), kMindIR, cpu_context()), kSuccess);
  EXPECT_THAT(run(models[0], {5}), ElementsAre(10));
  EXPECT_THAT(run(models[1], {5}), ElementsAre(15));
  EXPECT_THAT(run(models[2], {5}), ElementsAre(8));
}

TEST(Group, RefusesWhatItCannotShare) {
  ModelGroup group;
  EXPECT_THAT(group.AddModel(std::vector<std::string>()), Fails(kLiteParamInvalid, "empty"));
  EXPECT_THAT(group.AddModel(std::vector<std::string>{"missing.ms"}), Fails(kLiteError, "missing.ms"));
  EXPECT_THAT(group.AddModel({std::pair<const void*, size_t>(nullptr, 1)}), Fails(kLiteNullptr));
  EXPECT_THAT(group.CalMaxSizeOfWorkspace(kMindIR, cpu_context()), Fails(kLiteParamInvalid, "no path"));
  EXPECT_THAT(group.CalMaxSizeOfWorkspace(kMindIR, nullptr), Fails(kLiteNullptr));
  const std::vector<Model> models = {built(dense_model())};
  EXPECT_THAT(ModelGroup(ModelGroupFlag::kUnknown).AddModel(models), Fails(kLiteParamInvalid, "flag"));
  EXPECT_THAT(ModelGroup(ModelGroupFlag::kShareWeight).AddModel(models),
              Fails(kLiteModelRebuild, "before it is built"));
  ASSERT_EQ(group.AddModel(models), kSuccess);
  EXPECT_THAT(ModelGroup().AddModel(models), Fails(kLiteParamInvalid, "another group"));
}

}  // namespace
}  // namespace sporeling::test
