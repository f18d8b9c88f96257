
#include <filesystem>

#include "api/helpers.h"
#include "include/api/serialization.h"
#include "include/sporeling/text_files.h"

namespace sporeling::test {
namespace {

MSTensor weight(const std::string& name, const Extents& shape, const Floats& values) {
  return {name, kFloat32, shape, values.data(), values.size() * sizeof(float)};
}

TEST(UpdateWeights, ChangesOneModelOfAGraphAndWhatItExports) {
  const std::string file = dense_model();
  Graph graph;
  ASSERT_EQ(Serialization::Load(file.data(), file.size(), kONNX, &graph), kSuccess);
  Model model;
  Model other;
  ASSERT_EQ(model.Build(GraphCell(graph), cpu_context()), kSuccess);
  ASSERT_EQ(other.Build(GraphCell(graph), cpu_context()), kSuccess);
  const MSTensor output = model.GetOutputs()[0];

  ASSERT_EQ(model.UpdateWeights({weight("w", {3, 2}, {1, 0, 0, 1, 1, 1})}), kSuccess);
  EXPECT_THAT(run(model, {1, 2, 3}), ElementsAre(4.5, 4));
  ASSERT_EQ(model.UpdateWeights(std::vector<std::vector<MSTensor>>{{weight("b", {2}, {10, 20})}}), kSuccess);
  EXPECT_THAT(run(model, {1, 2, 3}), ElementsAre(14, 25));
  EXPECT_THAT(values_of(output), ElementsAre(14, 25));
  EXPECT_THAT(run(other, {1, 2, 3}), ElementsAre(5.5, 7));

  Buffer saved;
  ASSERT_EQ(Serialization::ExportModel(model, kMindIR, &saved), kSuccess);
  Model again = built({static_cast<const char*>(saved.Data()), saved.DataSize()});
  EXPECT_THAT(run(again, {1, 2, 3}), ElementsAre(14, 25));
  ASSERT_EQ(again.UpdateWeights({weight("b", {2}, {0, 0})}), kSuccess);
  EXPECT_THAT(run(again, {1, 2, 3}), ElementsAre(4, 5));
}

TEST(UpdateWeights, ReachesWhatWasComputedFromAWeight) {
  Model model = built(OnnxWriter()
                          .input("x", {1, 2})
                          .weight("w", {2, 2}, {1, 2, 3, 4})
                          .weight("v", {2, 2}, {1, 1, 1, 1})
                          .node("turn", "Transpose", {"w"}, "turned")
                          .node("add", "Add", {"turned", "v"}, "sum")
                          .node("project", "MatMul", {"x", "sum"}, "y")
                          .output("y", {1, 2})
                          .bytes());
  ASSERT_EQ(model.UpdateWeights({weight("w", {2, 2}, {5, 6, 7, 8})}), kSuccess);
  EXPECT_THAT(run(model, {1, 0}), ElementsAre(6, 8));
  ASSERT_EQ(model.UpdateWeights({weight("v", {4}, {0, 0, 0, 0})}), kSuccess);
  EXPECT_THAT(run(model, {1, 0}), ElementsAre(5, 7));
}

TEST(UpdateWeights, AFailureChangesNothing) {
  Model model = built(dense_model());
  const MSTensor good = weight("b", {2}, {10, 20});
  EXPECT_THAT(model.UpdateWeights({good, weight("v", {2}, {1, 2})}), Fails(kLiteParamInvalid, "'v'"));
  EXPECT_THAT(model.UpdateWeights({good, weight("w", {2, 3}, Floats(6))}), Fails(kLiteInputTensorError, "'w'"));
  EXPECT_FALSE(model.UpdateWeights({good, MSTensor(nullptr)}));
  EXPECT_FALSE(Model().UpdateWeights({good}));
  EXPECT_THAT(run(model, {1, 2, 3}), ElementsAre(5.5, 7));
}

TEST(SetParameters, TakesBareElements) {
  Model model = built(dense_model());
  const Floats bias = {10, 20};
  EXPECT_THAT(Serialization::SetParameters({{"b", Buffer(bias.data(), 4)}}, &model), Fails(kLiteParamInvalid, "'b'"));
  EXPECT_THAT(Serialization::SetParameters({}, nullptr), Fails(kLiteNullptr));
  ASSERT_EQ(Serialization::SetParameters({{"b", Buffer(bias.data(), 8)}}, &model), kSuccess);
  EXPECT_THAT(run(model, {1, 2, 3}), ElementsAre(15, 28));
}

TEST(Config, IsReadAsEditorsSaveIt) {
  const TemporaryFile file(
      "\xEF\xBB\xBF# A comment\r\n[weight]\r\n  weight_path = C:\\my models\\é.msw \r\n\r\n[other]\r\nkey=a=b");
  Config config;
  ASSERT_EQ(ReadConfig(file.path(), &config), kSuccess);
  EXPECT_EQ(config, (Config{{"weight", {{"weight_path", "C:\\my models\\é.msw"}}}, {"other", {{"key", "a=b"}}}}));
}

TEST(Config, ComesBeforeTheBuild) {
  const TemporaryFile file("[common_context]\nthreads=2\n");
  Model model;
  EXPECT_THAT(model.LoadConfig("/missing.ini"), Fails(kLiteFileError, "/missing.ini"));
  EXPECT_THAT(model.LoadConfig(TemporaryFile("[a]\nb=c\nd\n").path()), Fails(kLiteFileError, "line 3"));
  EXPECT_EQ(model.LoadConfig(file.path()), kSuccess);
  ASSERT_EQ(build(model, dense_model()), kSuccess);
  EXPECT_THAT(model.LoadConfig(file.path()), Fails(kLiteError, "before"));
}

TEST(Config, TellsABufferWhereItsWeightsAre) {
  const Floats values = {10, 20};
  const TemporaryFile weights({reinterpret_cast<const char*>(values.data()), 8});
  const std::string file = OnnxWriter()
                               .input("x", {2})
                               .external_weight("b", {2}, std::filesystem::path(weights.path()).filename())
                               .node("add", "Add", {"x", "b"}, "y")
                               .output("y", {2})
                               .bytes();
  Model model;
  EXPECT_FALSE(build(model, file));
  ASSERT_EQ(model.UpdateConfig("weight", {"weight_path", weights.path()}), kSuccess);
  ASSERT_EQ(build(model, file), kSuccess);
  EXPECT_THAT(run(model, {1, 2}), ElementsAre(11, 22));
}

}  // namespace
}  // namespace sporeling::test
