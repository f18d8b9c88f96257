#include <pthread.h>

#include <sstream>
#include <stdexcept>
#include <thread>
#include <utility>

#include "api/helpers.h"

namespace sporeling::test {
namespace {

using Tensors = std::vector<MSTensor>;

class Callbacks : public testing::Test {
 protected:
  Callbacks() { fill(model_.GetInputs()[0], {4, -3, 2}); }

  void expect_still_runs() { EXPECT_THAT(run(model_, {1, 2, 3}), ElementsAre(5.5, 7)); }

  Model model_ = built(dense_model());
};

/// Spells "name[extents]=values" for each.
std::string spell(const Tensors& tensors) {
  std::ostringstream text;
  for (const MSTensor& tensor : tensors) {
    text << ' ' << tensor.Name();
    for (const int64_t extent : tensor.Shape()) text << '[' << extent << ']';
    const char* separator = "=";
    for (const float value : values_of(tensor)) text << std::exchange(separator, ",") << value;
  }
  return text.str();
}

TEST_F(Callbacks, SeeEachNodeOfTheFileInOrder) {
  std::vector<std::string> log;
  const auto logger = [&](const std::string& when) {
    return [&log, when](const Tensors& inputs, const Tensors& outputs, const MSCallBackParam& node) {
      log.push_back(when + " " + node.node_name + " " + node.node_type + spell(inputs) + " ->" + spell(outputs));
      return false;  // Which stops nothing.
    };
  };
  ASSERT_EQ(model_.Predict(logger("before"), logger("after")), kSuccess);
  EXPECT_THAT(log, ElementsAre("before project MatMul x[1][3]=4,-3,2 w[3][2]=1,-1,2,0,0,3 -> product[1][2]",
                               "after project MatMul x[1][3]=4,-3,2 w[3][2]=1,-1,2,0,0,3 -> product[1][2]=-2,2",
                               "before shift Add product[1][2]=-2,2 b[2]=0.5,-1 -> shifted[1][2]",
                               "after shift Add product[1][2]=-2,2 b[2]=0.5,-1 -> shifted[1][2]=-1.5,1",
                               "before rectify Relu shifted[1][2]=-1.5,1 -> y[1][2]",
                               "after rectify Relu shifted[1][2]=-1.5,1 -> y[1][2]=0,1"));
  EXPECT_THAT(values_of(model_.GetOutputs()[0]), ElementsAre(0, 1));
}

TEST_F(Callbacks, AKeptHandleLosesItsData) {
  Tensors kept;
  const auto keep = [&](const Tensors& inputs, const Tensors&, const MSCallBackParam& node) {
    EXPECT_GT(node.execute_time, 0);
    if (node.node_name == "shift") kept = inputs;
    return true;
  };
  ASSERT_EQ(model_.Predict(nullptr, keep), kSuccess);
  ASSERT_EQ(spell(kept), " product[1][2] b[2]");
  EXPECT_FALSE(kept[0].IsConst());
  EXPECT_TRUE(kept[1].IsConst());
}

TEST_F(Callbacks, MayReadTheirModelButNotChangeIt) {
  const auto meddle = [&](auto&...) {
    EXPECT_THAT(model_.GetOutputTensorNames(), ElementsAre("y"));
    EXPECT_THAT(model_.Predict(), Fails(kLiteReentrantError));
    EXPECT_THAT(model_.Resize(model_.GetInputs(), {{2, 3}}), Fails(kLiteReentrantError));
    return true;
  };
  ASSERT_EQ(model_.Predict(meddle), kSuccess);
  EXPECT_THAT(values_of(model_.GetOutputs()[0]), ElementsAre(0, 1));
}

TEST_F(Callbacks, MayRunAnotherModel) {
  Model outer = built(rotation_model(), cpu_context(2));
  Model inner = built(rotation_model(), cpu_context(2));
  fill(outer.GetInputs()[0], rotation_input(1));
  Floats result;
  ASSERT_EQ(outer.Predict([&](auto&...) { return !(result = run(inner, rotation_input(2))).empty(); }), kSuccess);
  EXPECT_EQ(result, rotation_output(2));
  EXPECT_EQ(values_of(outer.GetOutputs()[0]), rotation_output(1));
}

TEST_F(Callbacks, MayDropTheLastHandleToTheirModel) {
  const MSTensor output = model_.GetOutputs()[0];
  const auto drop = [&](auto&...) {
    model_ = Model();
    return true;
  };
  ASSERT_EQ(model_.Predict(drop), kSuccess);
  EXPECT_THAT(values_of(output), ElementsAre(0, 1));
}

TEST_F(Callbacks, AnExceptionEndsTheRunWithAStatus) {
  EXPECT_THAT(model_.Predict(nullptr, [](auto&...) -> bool { throw std::logic_error("enough"); }),
              Fails(kLiteError, "after node 'project' (MatMul) threw: enough"));
  EXPECT_THAT(model_.Predict([](auto&...) -> bool { throw 7; }), Fails(kLiteError, "callback"));
  expect_still_runs();
}

TEST_F(Callbacks, AThreadMayEndInOne) {
  std::thread([&] { model_.Predict([](auto&...) -> bool { pthread_exit(nullptr); }); }).join();
  expect_still_runs();
}

}  // namespace
}  // namespace sporeling::test
