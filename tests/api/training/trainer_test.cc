#include <filesystem>

#include "api/training/linear.h"
#include "include/sporeling/train.h"
#include "include/sporeling/train_c.h"

namespace sporeling::test {
namespace {

// For this row `dense_model` gives (3.5, 1), which is (1, -2) above the target. The loss is the mean of two squares.
constexpr std::array<float, 3> kRow = {1, 1, 1};
constexpr std::array<float, 2> kTarget = {2.5F, 3};

Floats scores_in(const std::string& path) {
  Model model;
  EXPECT_EQ(model.Build(path, kMindIR, cpu_context()), kSuccess);
  std::filesystem::remove(path);
  return run(model, {1, 1, 1});
}

class FineTuning : public testing::Test {
 protected:
  Trainer started(TrainOptions options = {}) const {
    options.loss = TrainOptions::Loss::kSquaredError;
    options.learning_rate = 0.1F;
    Trainer trainer;
    EXPECT_EQ(trainer.Load(file_.path()), kSuccess);
    EXPECT_EQ(trainer.Build(options, {trainer.GetInputs().at(0).Shape()}), kSuccess);
    return trainer;
  }

  TemporaryFile file_{dense_model()};
  MSTensor row_ = tensor_of({1, 3}, {kRow.begin(), kRow.end()});
  MSTensor target_ = tensor_of({1, 2}, {kTarget.begin(), kTarget.end()});
};

TEST_F(FineTuning, AStepFollowsTheGradient) {
  Trainer trainer;
  trainer = started();
  Trainer::Score score;
  ASSERT_EQ(trainer.Step({row_}, target_, &score), kSuccess);
  EXPECT_DOUBLE_EQ(score.loss, 2.5);
  EXPECT_THAT(values_of(trainer.GetGradients().at(0)), Near({1, -2, 1, -2, 1, -2}));
  EXPECT_THAT(values_of(trainer.GetWeights().at(1)), Near({0.4F, -0.8F}));
  ASSERT_EQ(trainer.Evaluate({row_}, target_, &score), kSuccess);
  EXPECT_NEAR(score.loss, 2.5 * 0.6 * 0.6, 1e-5);
  ASSERT_EQ(trainer.Export(file_.path() + ".ms"), kSuccess);
  EXPECT_THAT(scores_in(file_.path() + ".ms"), Near({3.1F, 1.8F}));
}

TEST_F(FineTuning, TheCallerCanSetWeightsAndGradients) {
  Trainer trainer = started({.trained = {"b"}});
  const std::vector<MSTensor> bias = trainer.GetWeights();
  fill(bias.at(0), {7, 8});
  ASSERT_EQ(trainer.SetWeights(bias), kSuccess);
  ASSERT_EQ(trainer.ApplyGradients({tensor_of({2}, {10, -10})}), kSuccess);
  EXPECT_THAT(values_of(trainer.GetWeights().at(0)), Near({6, 9}));
}

TEST_F(FineTuning, ACheckpointHasWhatWasAccumulated) {
  const TrainOptions options = {.accumulation = 3, .schedule = TrainOptions::Schedule::kStep, .period = 1};
  const TemporaryFile checkpoint("");
  Trainer first = started(options);
  ASSERT_EQ(first.Step({row_}, target_), kSuccess);
  ASSERT_EQ(first.SaveCheckpoint(checkpoint.path(), {4, 5}), kSuccess);
  Trainer second(std::move(first));
  second = started(options);
  EXPECT_THAT(second.LoadCheckpoint(file_.path()).ToString(), HasSubstr("no checkpoint"));
  std::vector<int64_t> position;
  ASSERT_EQ(second.LoadCheckpoint(checkpoint.path(), &position), kSuccess);
  EXPECT_THAT(position, ElementsAre(4, 5));
  ASSERT_EQ(second.ReleaseMemory(), kSuccess);
  ASSERT_EQ(second.Flush(), kSuccess);
  EXPECT_THAT(values_of(second.GetWeights().at(1)), Near({0.4F, -0.8F}));
  EXPECT_FLOAT_EQ(second.GetLearningRate(), 0.01F);
}

TEST_F(FineTuning, MisuseIsNamed) {
  Trainer trainer;
  EXPECT_THAT(trainer.Step({row_}, target_), Fails(kLiteNullptr, "loaded"));
  EXPECT_THAT(trainer.Load(TemporaryFile(Linear::file()).path()).ToString(), HasSubstr("training graph"));
  trainer = started();
  EXPECT_THAT(trainer.Step({}, target_), Fails(kLiteParamInvalid, "1 inputs"));
  EXPECT_THAT(trainer.Step({row_}, row_).ToString(), HasSubstr("labels"));
  EXPECT_NE(trainer.Step({target_}, target_), kSuccess);
  EXPECT_THAT(trainer.Export("model.txt"), Fails(kLiteParamInvalid, ".onnx"));
}

TEST_F(FineTuning, FromC) {
  MSTensorHandle row =
      MSTensorCreate("", kMSDataTypeNumberTypeFloat32, row_.Shape().data(), 2, kRow.data(), sizeof kRow);
  MSTensorHandle target =
      MSTensorCreate("", kMSDataTypeNumberTypeFloat32, target_.Shape().data(), 2, kTarget.data(), sizeof kTarget);
  const std::array<const char*, 2> trained = {"w", nullptr};
  const SporelingTrainOptions options = {
      .loss = kSporelingSquaredError, .learning_rate = 0.1F, .trained = trained.data()};
  EXPECT_EQ(SporelingTrainerCreate("missing", &options, {1, &row}), nullptr);
  SporelingTrainer* trainer = SporelingTrainerCreate(file_.path().c_str(), &options, {1, &row});
  float loss = 0;
  EXPECT_EQ(SporelingTrainerStep(trainer, {1, &row}, target, &loss), kMSStatusSuccess);
  EXPECT_EQ(loss, 2.5F);
  EXPECT_EQ(SporelingTrainerExport(trainer, (file_.path() + ".onnx").c_str()), kMSStatusSuccess);
  EXPECT_THAT(scores_in(file_.path() + ".onnx"), Near({3.2F, 1.6F}));
  SporelingTrainerDestroy(trainer);
  MSTensorDestroy(&row);
  MSTensorDestroy(&target);
}

TEST_F(FineTuning, RefusesATensorOfUnknownSize) {
  MSTensor open = target_;
  open.SetShape({-1, 2});
  EXPECT_THAT(started().Step({row_}, open), Fails(kLiteInputTensorError));
}

}  // namespace
}  // namespace sporeling::test
