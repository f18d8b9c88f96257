#include "api/training/linear.h"
#include "schema/model_generated.h"

namespace sporeling::test {
namespace {

using testing::ElementsAre;

/// A training graph whose output is a batch norm of x with no effect, and whose one weight has the gradient x, which
/// passes through float16. Its learning rate is 1.
class MixedFile {
 public:
  MixedFile() {
    const uint32_t x = tensor({1, 1, 1, 1});
    const auto number = [&](float value) { return tensor({1}, DataType::kNumberTypeFloat32, &value); };
    const auto type = static_cast<int32_t>(DataType::kNumberTypeFloat16);
    const uint32_t y =
        node("norm", schema::CreateFusedBatchNorm(b_, 0), {x, number(1), number(0), number(0), number(1)});
    const uint32_t gradient =
        node("Gradients/cast", schema::CreateCast(b_), {x, tensor({1}, DataType::kNumberTypeInt32, &type)});
    node("update", schema::CreateApplyMomentum(b_), {number(0), number(0), number(1), gradient, number(0)});
    const std::vector<uint32_t> inputs = {x};
    const std::vector<uint32_t> outputs = {y};
    schema::FinishMetaGraphBuffer(
        b_, schema::CreateMetaGraphDirect(b_, "", "", 0, &inputs, &outputs, 0, &nodes_, &tensors_));
  }

  std::string bytes() const { return {reinterpret_cast<const char*>(b_.GetBufferPointer()), b_.GetSize()}; }

 private:
  uint32_t tensor(const std::vector<int32_t>& shape, DataType type = DataType::kNumberTypeFloat32,
                  const void* word = nullptr) {
    const auto* first = static_cast<const uint8_t*>(word);
    const std::vector<uint8_t> data(first, word != nullptr ? first + 4 : first);
    const std::string name = "t" + std::to_string(tensors_.size());
    tensors_.push_back(schema::CreateTensorDirect(b_, 0, static_cast<int>(type), &shape, schema::Format_NHWC, 0, 0,
                                                  &data, nullptr, nullptr, name.c_str()));
    return tensors_.size() - 1;
  }

  template <typename Options>
  uint32_t node(const char* name, flatbuffers::Offset<Options> options, const std::vector<uint32_t>& inputs) {
    const std::vector<uint32_t> outputs = {tensor({1, 1, 1, 1})};
    const auto primitive =
        schema::CreatePrimitive(b_, schema::PrimitiveTypeTraits<Options>::enum_value, options.Union());
    nodes_.push_back(schema::CreateCNodeDirect(b_, name, primitive, &inputs, &outputs));
    return outputs[0];
  }

  flatbuffers::FlatBufferBuilder b_;
  std::vector<flatbuffers::Offset<schema::Tensor>> tensors_;
  std::vector<flatbuffers::Offset<schema::CNode>> nodes_;
};

class MixedPrecision : public testing::Test {
 protected:
  void start(const MixPrecisionCfg& mixed, bool trains = true) {
    model_ = Model();
    const TrainCfg config = {.optimization_level_ = kO3, .mix_precision_cfg_ = mixed};
    ASSERT_EQ(model_.Build(cell_of(MixedFile().bytes()), cpu_context(), std::make_shared<TrainCfg>(config)), kSuccess);
    ASSERT_EQ(model_.SetTrainMode(trains), kSuccess);
  }
  Status step(float x) {
    fill(model_.GetInputs()[0], {x});
    return model_.RunStep();
  }
  float weight() const { return values_of(model_.GetTrainableParams().at(0)).at(0); }

  Model model_;
};

// The least float16 is 2^-24, and the largest 65504.

TEST_F(MixedPrecision, TheScaleKeepsASmallGradient) {
  for (const float scale : {1.0F, 4.0F, 128.0F}) {
    start({.loss_scale_ = scale});
    ASSERT_EQ(step(0x1p-26F), kSuccess);
    const float kept = scale > 1 ? 0x1p-26F : 0;
    EXPECT_THAT(values_of(model_.GetGradients().at(0)), ElementsAre(kept));
    EXPECT_EQ(weight(), -kept);
  }
}

TEST_F(MixedPrecision, AFixedScaleThatOverflowsIsAnError) {
  start({.loss_scale_ = 128});
  EXPECT_THAT(step(1000), Fails(kLiteInputTensorError, "loss scale"));
  EXPECT_EQ(weight(), 0);
}

TEST_F(MixedPrecision, ADynamicScaleHalvesUntilItFits) {
  start({.dynamic_loss_scale_ = true, .loss_scale_ = 256});
  for (const float expected : {0.0F, 0.0F, -1000.0F}) {
    ASSERT_EQ(step(1000), kSuccess);
    EXPECT_EQ(weight(), expected);
  }
}

TEST_F(MixedPrecision, ADynamicScaleDoublesAfterEnoughSteps) {
  start({.dynamic_loss_scale_ = true, .loss_scale_ = 2, .num_of_not_nan_iter_th_ = 3});
  for (const float expected : {0.0F, 0.0F, 0.0F, -0x1p-26F}) {
    ASSERT_EQ(step(0x1p-26F), kSuccess);
    EXPECT_EQ(weight(), expected);
  }
}

TEST_F(MixedPrecision, BatchNormKeepsEveryBit) {
  for (const bool keeps : {true, false}) {
    start({.keep_batchnorm_fp32_ = keeps}, false);
    ASSERT_EQ(step(1 + 0x1p-20F), kSuccess);
    EXPECT_THAT(values_of(model_.GetOutputs()[0]), ElementsAre(1 + 0x1p-20F));
  }
}

TEST(RawMixedPrecision, LeavesTheLevelNothingToRound) {
  constexpr int kSize = 64;
  const auto config = std::make_shared<TrainCfg>(
      TrainCfg{.optimization_level_ = kO3, .mix_precision_cfg_ = {.is_raw_mix_precision_ = true}});
  Model model;
  ASSERT_EQ(model.Build(cell_of(Linear::file(kSize)), cpu_context(), config), kSuccess);
  const std::vector<MSTensor> weights = model.GetTrainableParams();
  fill(weights.at(0), Floats(size_t{kSize} * kSize, 1 + 0x1p-12F));
  ASSERT_EQ(model.UpdateFeatureMaps(weights), kSuccess);
  fill(model.GetInputs()[0], Floats(size_t{2} * kSize, 1));
  ASSERT_EQ(model.RunStep(), kSuccess);
  EXPECT_THAT(values_of(model.GetOutputs()[0]), testing::Each(kSize * (1 + 0x1p-12F)));
}

}  // namespace
}  // namespace sporeling::test
