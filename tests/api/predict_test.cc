#include <cstdint>

#include "api/helpers.h"

namespace sporeling::test {
namespace {

TEST(Predict, BorrowsInputsAndGivesTheModelsOutputs) {
  Model model = built(dense_model(2));
  std::vector<MSTensor> outputs(3);
  ASSERT_EQ(model.Predict({tensor_of({2, 3}, {1, 2, 3, 4, -3, 2})}, &outputs), kSuccess);
  ASSERT_TRUE(outputs == model.GetOutputs());
  EXPECT_THAT(outputs[0].Shape(), ElementsAre(2, 2));
  EXPECT_THAT(values_of(outputs[0]), ElementsAre(5.5, 7, 0, 1));
  EXPECT_EQ(model.GetInputs()[0].Data(), nullptr);

  ASSERT_EQ(model.Predict({tensor_of({6}, {4, -3, 2, 1, 2, 3})}, &outputs), kSuccess);
  EXPECT_THAT(values_of(outputs[0]), ElementsAre(0, 1, 5.5, 7));
}

TEST(Predict, AWrongInputIsRefusedWithBothTypes) {
  Model model = built(dense_model(2));
  std::vector<MSTensor> outputs;
  const auto predict = [&](const MSTensor& input) { return model.Predict({input}, &outputs); };
  const auto refused = [](const std::string& actual) {
    return Fails(kLiteInputTensorError, "input 'x' must be float32[2, 3], but got " + actual);
  };
  EXPECT_THAT(predict(tensor_of({3, 2}, Floats(6))), refused("float32[3, 2]"));
  EXPECT_THAT(predict(tensor_of({5}, Floats(5))), refused("float32[5]"));
  EXPECT_THAT(predict(MSTensor("x", DataType::kNumberTypeInt32, {2, 3}, nullptr, 24)), refused("int32[2, 3]"));
  EXPECT_THAT(predict(MSTensor("x", DataType::kNumberTypeInt32, {6}, nullptr, 24)), refused("int32[6]"));
  EXPECT_THAT(predict(MSTensor()), refused("unknown[]"));
  EXPECT_THAT(predict(MSTensor(nullptr)), refused("a null tensor"));
  EXPECT_THAT(model.Predict(), Fails(kLiteInputTensorError, "input 'x' has no data"));
  EXPECT_THAT(model.Predict({}, &outputs), Fails(kLiteError, "got 0"));
  EXPECT_THAT(model.Predict({tensor_of({2, 3}, Floats(6))}, nullptr), Fails(kLiteError, "null"));
  model.GetInputs()[0].SetShape({1, 3});
  EXPECT_THAT(model.Predict(), refused("float32[1, 3]"));
  EXPECT_EQ(outputs.size(), 0);
}

TEST(Predict, NeverWritesPastAShrunkenOutput) {
  Model model = built(dense_model());
  MSTensor output = model.GetOutputs()[0];
  Floats room{-1, -1};
  output.SetShape({1});
  output.SetData(room.data(), false);
  fill(model.GetInputs()[0], {1, 2, 3});
  EXPECT_THAT(model.Predict(), Fails(kLiteParamInvalid, "output 'y' must be float32[1, 2]"));
  EXPECT_THAT(room, ElementsAre(-1, -1));

  output.SetShape({2});
  ASSERT_EQ(model.Predict(), kSuccess);
  EXPECT_THAT(output.Shape(), ElementsAre(1, 2));
  EXPECT_THAT(room, ElementsAre(5.5, 7));
}

TEST(Predict, AnOutputMayBeTheNextInput) {
  Model model = built(sum_and_difference_model(2));
  std::vector<MSTensor> state{tensor_of({2}, {5, 7}), tensor_of({2}, {1, 2})};
  ASSERT_EQ(model.Predict(state, &state), kSuccess);
  ASSERT_EQ(model.Predict(state, &state), kSuccess);
  // (a + b) + (a - b) = 2a, and (a + b) - (a - b) = 2b.
  EXPECT_THAT(values_of(state[0]), ElementsAre(10, 14));
  EXPECT_THAT(values_of(state[1]), ElementsAre(2, 4));
}

TEST(Predict, BuffersMayLieAtAnyOffsetFromEachOther) {
  Model model = built(sum_and_difference_model());
  const auto inputs = model.GetInputs();
  auto outputs = model.GetOutputs();
  std::vector<char> memory(128);
  for (const int lead : {0, 1, 2}) {
    MSTensor(inputs[0]).SetData(&memory[32 + lead], false);
    MSTensor(inputs[1]).SetData(&memory[48 + lead], false);
    // The two outputs slide, back to back, across both inputs.
    for (int offset = 0; offset <= 68; ++offset) {
      SCOPED_TRACE(testing::Message() << lead << ", " << offset);
      outputs[0].SetData(&memory[offset], false);
      outputs[1].SetData(&memory[offset + 16], false);
      fill(inputs[0], {10, 20, 30, 40});
      fill(inputs[1], {1, 2, 3, 4});
      ASSERT_EQ(model.Predict(), kSuccess);
      ASSERT_THAT(values_of(outputs[0]), ElementsAre(11, 22, 33, 44));
      ASSERT_THAT(values_of(outputs[1]), ElementsAre(9, 18, 27, 36));
    }
  }
}

TEST(Predict, TheLaterOfTwoOverlappingOutputsWins) {
  Model model = built(sum_and_difference_model(2));
  auto outputs = model.GetOutputs();
  Floats memory(3);
  outputs[0].SetData(&memory[1], false);
  outputs[1].SetData(memory.data(), false);
  ASSERT_EQ(model.Predict({tensor_of({2}, {10, 20}), tensor_of({2}, {1, 2})}, &outputs), kSuccess);
  EXPECT_THAT(memory, ElementsAre(9, 18, 22));
}

TEST(Predict, AnOutputThatIsAnInputOrAWeightIsACopy) {
  Model model = built(OnnxWriter().input("x", {2}).weight("w", {1}, {7}).output("x", {2}).output("w", {1}).bytes());
  std::vector<MSTensor> outputs;
  for (int round = 0; round < 2; ++round) {
    ASSERT_EQ(model.Predict({tensor_of({2}, {1, 2})}, &outputs), kSuccess);
    EXPECT_THAT(values_of(outputs[0]), ElementsAre(1, 2));
    EXPECT_THAT(values_of(outputs[1]), ElementsAre(7));
    fill(outputs[1], {0});
  }
}

TEST(Resize, ADynamicModelNeedsItBeforeRunning) {
  Model model = built(dense_model(-1));
  const auto inputs = model.GetInputs();
  const MSTensor output = model.GetOutputs()[0];
  EXPECT_THAT(inputs[0].Shape(), ElementsAre(-1, 3));
  EXPECT_THAT(output.Shape(), ElementsAre(-1, 2));
  EXPECT_THAT(model.Predict(), Fails(kLiteInputTensorError, "float32[?, 3]: resize"));

  for (int round = 0; round < 2; ++round) {
    ASSERT_EQ(model.Resize(inputs, {{2, 3}}), kSuccess);
    EXPECT_EQ(inputs[0].Data(), nullptr);
    EXPECT_THAT(output.Shape(), ElementsAre(2, 2));
    EXPECT_THAT(run(model, {1, 2, 3, 4, -3, 2}), ElementsAre(5.5, 7, 0, 1));
    ASSERT_EQ(model.Resize(inputs, {{1, 3}}), kSuccess);
    EXPECT_THAT(run(model, {4, -3, 2}), ElementsAre(0, 1));
  }
}

TEST(Resize, AnEmptyInputNeedsNoData) {
  Model model = built(dense_model(-1));
  ASSERT_EQ(model.Resize(model.GetInputs(), {{0, 3}}), kSuccess);
  EXPECT_EQ(model.Predict(), kSuccess);
  EXPECT_THAT(model.GetOutputs()[0].Shape(), ElementsAre(0, 2));
}

TEST(Resize, LetsGoOfACallersOutputBuffer) {
  Model model = built(dense_model());
  Floats room{-1, -1, -1, -1};
  model.GetOutputs()[0].SetData(room.data(), false);
  ASSERT_EQ(model.Resize(model.GetInputs(), {{2, 3}}), kSuccess);
  EXPECT_THAT(run(model, {1, 2, 3, 4, -3, 2}), ElementsAre(5.5, 7, 0, 1));
  EXPECT_THAT(room, ElementsAre(-1, -1, -1, -1));
}

TEST(Resize, AFailureChangesNothing) {
  Model model = built(dense_model());
  const auto inputs = model.GetInputs();
  fill(inputs[0], {1, 2, 3});
  EXPECT_THAT(model.Resize(inputs, {}), Fails(kLiteParamInvalid));
  EXPECT_THAT(model.Resize({tensor_of({1, 3}, Floats(3))}, {{2, 3}}), Fails(kLiteParamInvalid, "own input 'x'"));
  EXPECT_THAT(model.Resize({MSTensor(nullptr)}, {{2, 3}}), Fails(kLiteParamInvalid));
  EXPECT_THAT(model.Resize(inputs, {{-2, 3}}), Fails(kLiteParamInvalid, "float32[-2, 3]"));
  EXPECT_THAT(model.Resize(inputs, {{3}}), Fails(kLiteInputTensorError, "float32[1, 3], and cannot become float32[3]"));
  EXPECT_THAT(model.Resize(inputs, {Extents(40, 1)}), Fails(kLiteInputTensorError));
  EXPECT_THAT(model.Resize(inputs, {{1, 4}}), Fails(kLiteInputTensorError, "project"));
  EXPECT_TRUE(model.Resize(inputs, {{INT64_MAX, 3}}).IsError());

  EXPECT_THAT(inputs[0].Shape(), ElementsAre(1, 3));
  ASSERT_EQ(model.Predict(), kSuccess);
  EXPECT_THAT(values_of(model.GetOutputs()[0]), ElementsAre(5.5, 7));
}

}  // namespace
}  // namespace sporeling::test
