#include <cstring>
#include <filesystem>

#include "api/corpus.h"
#include "api/training/linear.h"
#include "include/api/callback/ckpt_saver.h"
#include "include/api/callback/loss_monitor.h"
#include "include/api/callback/lr_scheduler.h"
#include "include/api/callback/time_monitor.h"
#include "include/api/callback/train_accuracy.h"
#include "include/sporeling/inspect.h"

namespace sporeling::test {
namespace {

class Training : public testing::Test {
 protected:
  void start(const TrainCfg& config = {}) {
    ASSERT_EQ(model_.Build(cell_of(Linear::file()), cpu_context(), std::make_shared<TrainCfg>(config)), kSuccess);
    fill(model_.GetInputs()[0], Linear::kRows);
    std::memcpy(model_.GetInputs()[1].MutableData(), Linear::kLabels.data(), sizeof Linear::kLabels);
    ASSERT_FALSE(model_.GetTrainMode());
    ASSERT_EQ(model_.SetTrainMode(true), kSuccess);
  }
  Floats weights() const { return values_of(model_.GetTrainableParams().at(0)); }

  Model model_;
  std::shared_ptr<RowSource> rows_ = std::make_shared<Repeated>(Linear::batch(), 3);
};

TEST_F(Training, AStepShowsInEvalMode) {
  for (const OptimizationLevel level : {kO0, kO2, kO3, kAuto}) {
    model_ = Model();
    start({.optimization_level_ = level});
    ASSERT_EQ(model_.RunStep(), kSuccess);
    EXPECT_THAT(values_of(model_.GetOutputs()[0]), Near({std::log(2.0F)}));
    EXPECT_THAT(values_of(model_.GetPredictions()[0]), Near({0, 0, 0, 0}));
    EXPECT_THAT(values_of(model_.GetGradients().at(0)), Near(Linear::kFirstGradient));
    ASSERT_EQ(model_.SetTrainMode(false), kSuccess);
    ASSERT_EQ(model_.RunStep(), kSuccess);
    EXPECT_THAT(values_of(model_.GetOutputs()[0]),
                testing::Pointwise(testing::FloatNear(level == kO0 ? 1e-5F : 1e-3F), Linear::kScoresAfterOneStep));
    EXPECT_THAT(weights(), Near(Linear::kAfterOneStep));
  }
}

TEST_F(Training, PredictTrainsInTrainMode) {
  start();
  std::vector<MSTensor> outputs;
  std::string types;
  const auto note = [&](const auto&, const auto&, const MSCallBackParam& node) {
    return types += node.node_type + " ", true;
  };
  ASSERT_EQ(model_.Predict(Linear::batch(), &outputs, nullptr, note), kSuccess);
  EXPECT_THAT(values_of(outputs.at(0)), Near({std::log(2.0F)}));
  EXPECT_THAT(weights(), Near(Linear::kAfterOneStep));
  EXPECT_THAT(types, HasSubstr("MatMul"));
}

TEST_F(Training, TakesAnotherBatchSize) {
  start();
  ASSERT_EQ(model_.Resize(model_.GetInputs(), {{1, 2}, {1}}), kSuccess);
  fill(model_.GetInputs()[0], {1, 3});
  *static_cast<int32_t*>(model_.GetInputs()[1].MutableData()) = 1;
  ASSERT_EQ(model_.RunStep(), kSuccess);
  EXPECT_THAT(values_of(model_.GetGradients().at(0)), Near({0.5F, 1.5F, -0.5F, -1.5F}));
}

TEST_F(Training, AccumulatedGradientsWaitToBeApplied) {
  start({.accumulate_gradients_ = true});
  for (int step = 0; step < 2; ++step) ASSERT_EQ(model_.RunStep(), kSuccess);
  EXPECT_THAT(weights(), Near({0, 0, 0, 0}));
  const std::vector<MSTensor> gradients = model_.GetGradients();
  EXPECT_THAT(values_of(gradients.at(0)), Near({-0.5F, 1, 0.5F, -1}));
  EXPECT_THAT(model_.ApplyGradients({}), Fails(kLiteParamInvalid, "1 gradients"));
  ASSERT_EQ(model_.ApplyGradients(gradients), kSuccess);
  EXPECT_THAT(weights(), ElementsAre(testing::Gt(0), testing::Lt(0), testing::Lt(0), testing::Gt(0)));
  EXPECT_THAT(values_of(model_.GetGradients().at(0)), Near({0, 0, 0, 0}));
}

TEST_F(Training, AVirtualBatchUpdatesOnce) {
  start();
  ASSERT_EQ(model_.SetupVirtualBatch(2), kSuccess);
  EXPECT_FLOAT_EQ(model_.GetLearningRate(), 0.05F);
  ASSERT_EQ(model_.RunStep(), kSuccess);
  EXPECT_THAT(weights(), Near({0, 0, 0, 0}));
  ASSERT_EQ(model_.RunStep(), kSuccess);
  EXPECT_GT(weights()[0], 0);
  ASSERT_EQ(model_.SetupVirtualBatch(1), kSuccess);
  EXPECT_FLOAT_EQ(model_.GetLearningRate(), 0.1F);
}

TEST_F(Training, TheOptimisersSettingsCanChange) {
  start();
  ASSERT_EQ(model_.SetLearningRate(0.2F), kSuccess);
  EXPECT_THAT(model_.SetLearningRate(NAN), Fails(kLiteParamInvalid, "rate"));
  const std::vector<MSTensor> settings = model_.GetOptimizerParams();
  const auto epsilon = std::ranges::find(settings, "eps", &MSTensor::Name);
  ASSERT_NE(epsilon, settings.end());
  fill(*epsilon, {0.25F * std::sqrt(0.001F)});  // As large as the root of the first weight's second moment.
  ASSERT_EQ(model_.SetOptimizerParams({*epsilon}), kSuccess);
  ASSERT_EQ(model_.RunStep(), kSuccess);
  EXPECT_NEAR(weights()[0], 0.1F, 1e-5);
  EXPECT_GT(model_.GetFeatureMaps().size(), settings.size());
}

TEST_F(Training, ALossThatIsNotFiniteChangesNothing) {
  start();
  fill(model_.GetInputs()[0], {NAN, 0, 0, 2});
  EXPECT_THAT(model_.RunStep().ToString(), HasSubstr("NaN"));
  EXPECT_THAT(weights(), Near({0, 0, 0, 0}));
}

TEST_F(Training, DynamicLossScalingPassesOverAnOverflow) {
  start({.mix_precision_cfg_ = {.dynamic_loss_scale_ = true}});
  ASSERT_EQ(model_.RunStep(), kSuccess);
  ASSERT_EQ(model_.ApplyGradients({tensor_of({2, 2}, {INFINITY, 1, 1, 1})}), kSuccess);
  EXPECT_THAT(weights(), Near(Linear::kAfterOneStep));
  const auto config = std::make_shared<TrainCfg>(TrainCfg{.mix_precision_cfg_ = {.loss_scale_ = 0}});
  EXPECT_THAT(Model().Build(cell_of(Linear::file()), cpu_context(), config), Fails(kLiteParamInvalid, "loss scale"));
}

TEST_F(Training, TheStockCallbacksFollowTheLoop) {
  start();
  const TemporaryFile prefix("");
  LossMonitor loss(0);
  TrainAccuracy accuracy(0);
  struct StepLRLambda halving(2, 0.5F);
  LRScheduler scheduler(StepLRLambda, &halving);
  CkptSaver saver(4, prefix.path());
  TimeMonitor timer;
  testing::internal::CaptureStdout();
  ASSERT_EQ(model_.Train(4, rows_, {&loss, &accuracy, &scheduler, &saver, &timer}), kSuccess);
  EXPECT_THAT(testing::internal::GetCapturedStdout(), HasSubstr("Epoch (4):\tTime is"));
  ASSERT_EQ(loss.GetLossPoints().size(), 4);
  EXPECT_LT(loss.GetLossPoints()[3].second, loss.GetLossPoints()[0].second / 2);
  EXPECT_EQ(accuracy.GetAccuracyPoints().back(), GraphPoint(3, 1));
  EXPECT_FLOAT_EQ(model_.GetLearningRate(), 0.025F);

  Model resumed;
  ASSERT_EQ(resumed.Build(prefix.path() + "_trained_4.ms", kMindIR, cpu_context()), kSuccess);
  std::filesystem::remove(prefix.path() + "_trained_4.ms");
  for (Model* each : {&model_, &resumed}) ASSERT_EQ(each->Train(1, rows_, {}), kSuccess);
  EXPECT_EQ(values_of(resumed.GetTrainableParams().at(0)), weights());

  AccuracyMetrics metric;
  ASSERT_EQ(model_.InitMetrics({&metric}), kSuccess);
  ASSERT_EQ(model_.Evaluate(rows_, {}), kSuccess);
  EXPECT_EQ(model_.GetMetrics().at(0)->Eval(), 1);
  EXPECT_THAT(model_.Train(1, std::make_shared<Repeated>(std::vector{Linear::batch()[0]}, 1), {}),
              Fails(kLiteInputTensorError, "columns"));
}

TEST_F(Training, ACallbackCanEndTheLoop) {
  struct Stopper : TrainCallBack {
    CallbackRetValue EpochEnd(const TrainCallBackData& data) override {
      return ++epochs, data.epoch_ == 1 ? answer : kContinue;
    }
    CallbackRetValue answer = kStopTraining;
    int epochs = 0;
  } stopper;
  start();
  EXPECT_EQ(model_.Train(9, rows_, {&stopper}), kSuccess);
  stopper.answer = kExit;
  EXPECT_THAT(model_.Train(9, rows_, {&stopper}), Fails(kLiteError, "epoch 2"));
  EXPECT_EQ(stopper.epochs, 4);
}

TEST_F(Training, ABackboneStaysAsItIs) {
  ASSERT_EQ(model_.BuildTransferLearning(cell_of(dense_model(2)), cell_of(Linear::file()), cpu_context()), kSuccess);
  // The backbone makes (1.5, 0) and (0.5, 2) of these.
  ASSERT_EQ(
      model_.Train(
          1, std::make_shared<Repeated>(std::vector{tensor_of({2, 3}, {1, 0, 0, 0, 0, 1}), Linear::batch()[1]}, 1), {}),
      kSuccess);
  ASSERT_EQ(model_.GetGradients().size(), 1);
  EXPECT_THAT(values_of(model_.GetGradients()[0]), Near(Linear::kFirstGradient));
  Buffer file;
  ASSERT_EQ(Serialization::ExportModel(model_, kMindIR, &file), kSuccess);
  Model whole = built({static_cast<const char*>(file.Data()), file.DataSize()});
  EXPECT_THAT(run(whole, {1, 0, 0, 0, 0, 1}), Near({0.15F, -0.15F, -0.15F, 0.15F}));
  EXPECT_THAT(Model().BuildTransferLearning(cell_of(dense_model(3)), cell_of(Linear::file()), cpu_context()),
              Fails(kLiteParamInvalid, "backbone"));
}

TEST_F(Training, IsRefusedForAnInferenceGraph) {
  model_ = built(dense_model());
  EXPECT_THAT(model_.SetTrainMode(true).ToString(), HasSubstr("Trainer"));
  EXPECT_THAT(model_.GetGradients(), IsEmpty());
}

TEST(AccuracyMetrics, CountsRows) {
  const MSTensor scores = tensor_of({2, 3}, {0.9F, 0.6F, 0, 0.1F, 0.2F, 0.4F});
  const auto accuracy = [&](int kind, const MSTensor& labels) {
    AccuracyMetrics metric(kind, {0}, {0});
    metric.Clear();
    MSTensor input = labels;
    MSTensor output = scores;
    metric.Update({&input}, {&output});
    return metric.Eval();
  };
  EXPECT_EQ(accuracy(METRICS_CLASSIFICATION, tensor_of({2}, {0, 1})), 0.5F);
  EXPECT_EQ(accuracy(METRICS_CLASSIFICATION, tensor_of({2, 3}, {1, 0, 0, 0, 0, 1})), 1);
  EXPECT_EQ(accuracy(METRICS_MULTILABEL, tensor_of({2, 3}, {1, 1, 0, 0, 0, 1})), 0.5F);
  EXPECT_TRUE(std::isnan(accuracy(METRICS_MULTILABEL, tensor_of({2}, {0, 1}))));
}

TEST(TrainedModel, IsCheckedWithItsNewWeights) {
  Model model = built(Linear::file());
  std::vector<MSTensor> outputs;
  ASSERT_TRUE(model.SetTrainMode(true) && model.Predict(Linear::batch(), &outputs) && model.SetTrainMode(false));
  fill(model.GetInputs().at(0), Linear::kRows);
  CheckReport report;
  ASSERT_EQ(Check(model, 1e-4, &report), kSuccess);
  ASSERT_EQ(model.Predict(Linear::batch(), &outputs), kSuccess);
  EXPECT_THAT(values_of(outputs.at(0)), Near(Linear::kScoresAfterOneStep));
}

}  // namespace
}  // namespace sporeling::test
