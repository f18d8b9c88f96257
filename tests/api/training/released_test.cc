// Training that an earlier release began goes on as if it had never stopped.

#include "api/released.h"

#include <cmath>

#include "api/training/linear.h"

namespace sporeling::test {
namespace {

/// How far Adam's second update moves a weight, at the rate 0.1, by the paper's formulas.
float second_move(double first_gradient, double second_gradient) {
  const double mean = (0.9 * 0.1 * first_gradient + 0.1 * second_gradient) / (1 - 0.9 * 0.9);
  const double square =
      (0.999 * 0.001 * std::pow(first_gradient, 2) + 0.001 * std::pow(second_gradient, 2)) / (1 - 0.999 * 0.999);
  return static_cast<float>(-0.1 * mean / std::sqrt(square));
}

TEST(Released, ACheckpointHasItsWeightsMomentsAndPendingGradients) {
  Trainer trainer;
  std::vector<int64_t> position;
  ASSERT_EQ(trainer.Load(released("line.onnx")), kSuccess);
  ASSERT_EQ(trainer.Build(kLineOptions, {{1, 2}}), kSuccess);
  ASSERT_EQ(trainer.LoadCheckpoint(released("line.checkpoint"), &position), kSuccess);
  EXPECT_THAT(position, ElementsAre(7, 8));
  EXPECT_THAT(values_of(trainer.GetWeights().at(0)), Near({1.1F, -1.9F}));
  // The gradient is 2 x (x w - y). The first update had (-8, -16), and (-7.4, -14.8) is pending. This adds (2.2, 0).
  ASSERT_EQ(trainer.Step({tensor_of({1, 2}, {1, 0})}, tensor_of({1, 1}, {0})), kSuccess);
  EXPECT_THAT(values_of(trainer.GetWeights().at(0)),
              Near({1.1F + second_move(-8, -2.6), -1.9F + second_move(-16, -7.4)}));
}

TEST(Released, ATrainingGraphHasItsWeightsAndMoments) {
  Model model;
  ASSERT_EQ(model.Build(released("line-training.ms"), kMindIR, cpu_context()), kSuccess);
  EXPECT_THAT(values_of(model.GetTrainableParams().at(0)), Near(Linear::kAfterOneStep));
  std::vector<MSTensor> outputs;
  ASSERT_EQ(model.SetTrainMode(true), kSuccess);
  ASSERT_EQ(model.Predict(Linear::batch(), &outputs), kSuccess);
  // The right scores now lead by 0.2 and 0.4, and a gradient is the mean of the row times the wrong class's share.
  const float first = 0.1F + second_move(-0.25, -0.5 / (1 + std::exp(0.2)));
  const float second = 0.1F + second_move(-0.5, -1 / (1 + std::exp(0.4)));
  EXPECT_THAT(values_of(model.GetTrainableParams().at(0)), Near({first, -second, -first, second}));
}

}  // namespace
}  // namespace sporeling::test
