#include <malloc.h>

#include <random>

#include "api/helpers.h"

namespace sporeling::test {
namespace {

/// The elements of x that are above zero, negated.
std::string positives_model() {
  return OnnxWriter()
      .input("x", {4})
      .weight("zero", {}, {0})
      .node("compare", "Greater", {"x", "zero"}, "is_positive")
      .node("choose", "Compress", {"x", "is_positive"}, "chosen")
      .node("negate", "Neg", {"chosen"}, "y")
      .output("y", {-1})
      .bytes();
}

TEST(OpenShapes, AnOutputTakesItsShapeFromEachRun) {
  Model model = built(positives_model());
  const MSTensor output = model.GetOutputs()[0];
  EXPECT_THAT(output.Shape(), ElementsAre(-1));
  EXPECT_THAT(run(model, {1, -2, 3, -4}), ElementsAre(-1, -3));
  EXPECT_THAT(run(model, {1, 2, 3, 4}), ElementsAre(-1, -2, -3, -4));
  EXPECT_THAT(output.Shape(), ElementsAre(4));
  fill(model.GetInputs()[0], {0, 0, 0, 0});
  EXPECT_TRUE(model.Predict().IsOk());
  EXPECT_THAT(output.Shape(), ElementsAre(0));
  EXPECT_THAT(run(model, {-1, 5, 6, -4}), ElementsAre(-5, -6));
}

TEST(OpenShapes, CallbacksSeeTheNodesInOrderAcrossPhases) {
  Model model = built(positives_model());
  fill(model.GetInputs()[0], {1, -2, 3, -4});
  std::vector<std::string> seen;
  const auto before = [&](const auto&, const auto&, const MSCallBackParam& node) {
    seen.push_back(node.node_name);
    return true;
  };
  const auto after = [&](const auto&, const std::vector<MSTensor>& outputs, const MSCallBackParam&) {
    seen.push_back(std::to_string(outputs[0].ElementNum()));
    return true;
  };
  ASSERT_TRUE(model.Predict(before, after).IsOk());
  EXPECT_THAT(seen, ElementsAre("compare", "4", "choose", "2", "negate", "2"));
  EXPECT_THAT(values_of(model.GetOutputs()[0]), ElementsAre(-1, -3));
}

TEST(OpenShapes, RandomNumbersChangeWithEachRunAndBelongToOneModel) {
  const std::string file =
      OnnxWriter().input("x", {3}).node("draw", "RandomUniformLike", {"x"}, "y").output("y", {3}).bytes();
  Model first = built(file);
  Model second = built(file);
  const Floats drawn = run(first, {0, 0, 0});
  EXPECT_NE(run(first, {0, 0, 0}), drawn);
  EXPECT_EQ(run(second, {0, 0, 0}), drawn);
}

TEST(OpenShapes, MemoryStopsGrowingHoweverManyShapesAreSeen) {
  const auto held = [] { return static_cast<double>(mallinfo2().uordblks + mallinfo2().hblkhd); };
  Model model = built(dense_model(-1));
  // The tensors then outweigh the allocator's own caches, and stay small enough to come from it.
  constexpr int64_t kMostRows = 160000;
  const auto run_rows = [&](int64_t rows) {
    ASSERT_TRUE(model.Resize(model.GetInputs(), {{rows, 3}}).IsOk());
    model.GetInputs()[0].MutableData();
    ASSERT_TRUE(model.Predict().IsOk());
  };
  run_rows(kMostRows);
  const double after_one = held();
  std::minstd_rand random(1);
  for (int i = 0; i < 10000; ++i) run_rows(static_cast<int64_t>(random()) % (i % 100 == 0 ? kMostRows : 2000));
  run_rows(kMostRows);
  EXPECT_LE(held(), after_one * 1.1);
}

TEST(OpenShapes, AGraphOfFortyThousandNodesLoadsAndRuns) {
  OnnxWriter writer;
  writer.input("v0", {1}).weight("one", {1}, {1});
  constexpr int kNodes = 40000;
  for (int i = 0; i < kNodes; ++i)
    writer.node("", "Add", {"v" + std::to_string(i), "one"}, "v" + std::to_string(i + 1));
  Model model = built(writer.output("v" + std::to_string(kNodes), {1}).bytes());
  EXPECT_THAT(run(model, {2}), ElementsAre(kNodes + 2));
}

}  // namespace
}  // namespace sporeling::test
