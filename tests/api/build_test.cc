#include <algorithm>
#include <fstream>

#include "api/helpers.h"
#include "include/sporeling/inspect.h"

namespace sporeling::test {
namespace {

TEST(Build, ContentTellsTheFormat) {
  const TemporaryFile file(dense_model());
  for (const ModelType type : {kMindIR, kMindIR_Lite, kONNX, kUnknownType}) {
    Model model;
    ASSERT_EQ(model.Build(file.path(), type, cpu_context()), kSuccess);
    EXPECT_THAT(run(model, {1, 2, 3}), ElementsAre(5.5, 7));
  }
}

// Resizing and callbacks make new plans, which need the weights again.
void expect_rotation_in_new_plans(Model& model) {
  const Floats expected = rotation_output(1);
  EXPECT_EQ(run(model, rotation_input(1)), expected);
  ASSERT_EQ(model.Predict([](auto&...) { return true; }), kSuccess);
  EXPECT_EQ(values_of(model.GetOutputs()[0]), expected);
  ASSERT_EQ(model.Resize(model.GetInputs(), {{1, kRotationSize}}), kSuccess);
  Floats row = rotation_input(1);
  row.resize(kRotationSize);
  EXPECT_EQ(run(model, row), Floats(expected.begin(), expected.begin() + kRotationSize));
}

TEST(Build, NeverReadsTheBufferAgain) {
  std::string file = rotation_model();
  Model model = built(file);
  std::ranges::fill(file, '\xff');
  expect_rotation_in_new_plans(model);
}

TEST(Build, NeverReadsTheFileAgain) {
  const TemporaryFile file(rotation_model());
  Model model;
  ASSERT_EQ(model.Build(file.path(), kMindIR, cpu_context()), kSuccess);
  std::ofstream(file.path(), std::ios::trunc).close();
  expect_rotation_in_new_plans(model);
}

TEST(Build, AFailureNamesItsCauseAndChangesNothing) {
  const std::string good = dense_model();
  const std::string unsupported = OnnxWriter()
                                      .input("x", {1})
                                      .node("first", "Levitate", {"x"}, "t")
                                      .node("second", "Vanish", {"t"}, "y")
                                      .output("y", {1})
                                      .bytes();
  const auto context = cpu_context(0);
  Model model;
  EXPECT_THAT(model.Build(TemporaryFile("").path() + ".onnx", kMindIR, context), Fails(kLiteError, ".onnx"));
  EXPECT_THAT(model.Build(nullptr, 1, kMindIR, context), Fails(kLiteNullptr));
  EXPECT_THAT(build(model, "", context), Fails(kLiteError));
  EXPECT_THAT(build(model, good.substr(0, good.size() / 2), context), Fails(kLiteError));
  EXPECT_THAT(build(model, unsupported, context), AllOf(Fails(kLiteError, "Levitate"), Fails(kLiteError, "Vanish")));
  EXPECT_THAT(SporelingLastError(), HasSubstr("Vanish"));
  EXPECT_EQ(model.GetInputs().size(), 0);
  EXPECT_EQ(context->GetThreadNum(), 0);

  ASSERT_EQ(build(model, good, context), kSuccess);
  EXPECT_THAT(build(model, sum_and_difference_model()), Fails(kLiteModelRebuild));
  EXPECT_THAT(run(model, {1, 2, 3}), ElementsAre(5.5, 7));
}

TEST(Build, AnUnbuiltModelRefusesEverything) {
  Model model;
  std::vector<MSTensor> outputs;
  ModelSummary summary;
  std::vector<StepProfile> steps;
  for (const Status& status : {model.Predict(), model.Predict({}, &outputs), model.Resize({}, {}),
                               Summarize(model, &summary), Profile(model, &steps)}) {
    EXPECT_THAT(status, Fails(kLiteNullptr, "not been built"));
  }
  EXPECT_EQ(model.GetOutputs().size(), 0);
  EXPECT_EQ(model.GetOutputsByNodeName("n").size(), 0);
  EXPECT_THAT(model.GetOutputTensorNames(), IsEmpty());
  EXPECT_TRUE(model.GetInputByTensorName("x") == nullptr);
}

TEST(Build, TensorsHaveTheFilesNamesAndOrder) {
  Model model = built(sum_and_difference_model());
  const auto inputs = model.GetInputs();
  const auto outputs = model.GetOutputs();
  ASSERT_EQ(inputs.size(), 2);
  EXPECT_EQ(inputs[1].Name(), "b");
  EXPECT_EQ(inputs[1].DataType(), kFloat32);
  EXPECT_THAT(inputs[1].Shape(), ElementsAre(4));
  EXPECT_EQ(inputs[1].Data(), nullptr);
  EXPECT_THAT(model.GetOutputTensorNames(), ElementsAre("sum", "difference"));
  EXPECT_TRUE(model.GetInputByTensorName("b") == inputs[1]);
  EXPECT_TRUE(model.GetOutputByTensorName("difference") == outputs[1]);
  EXPECT_TRUE(model.GetOutputByTensorName("b") == nullptr);
  EXPECT_TRUE(model.GetOutputsByNodeName("subtract") == std::vector{outputs[1]});
  EXPECT_EQ(built(dense_model()).GetOutputsByNodeName("project").size(), 0);
}

TEST(Build, CopiesShareAModelAndTensorsOutliveIt) {
  MSTensor output;
  {
    Model model;
    Model copy = model;
    ASSERT_EQ(build(model, dense_model()), kSuccess);
    run(copy, {1, 2, 3});
    output = model.GetOutputs()[0];
  }
  EXPECT_THAT(values_of(output), ElementsAre(5.5, 7));
}

Status build_with(const std::function<void(Context&)>& change) {
  const auto context = cpu_context();
  change(*context);
  Model model;
  return build(model, dense_model(), context);
}

TEST(Context, BadSettingsAreRefused) {
  Model model;
  EXPECT_THAT(build(model, dense_model(), nullptr), Fails(kLiteNullptr, "context"));
  EXPECT_THAT(build_with([](Context& c) { c.MutableDeviceInfo().clear(); }), Fails(kLiteParamInvalid, "0 devices"));
  EXPECT_THAT(build_with([](Context& c) { c.MutableDeviceInfo().resize(4); }), Fails(kLiteParamInvalid, "4 devices"));
  EXPECT_THAT(build_with([](Context& c) { c.MutableDeviceInfo().resize(2); }), Fails(kLiteNullptr));
  EXPECT_THAT(build_with([](Context& c) { c.SetThreadNum(-1); }), Fails(kLiteParamInvalid, "-1"));
  EXPECT_THAT(build_with([](Context& c) { c.SetThreadAffinity(3); }), Fails(kLiteParamInvalid, "mode is 3"));
  EXPECT_THAT(build_with([](Context& c) { c.SetThreadAffinity({0, 99999}); }), Fails(kLiteParamInvalid, "99999"));
}

TEST(Context, OtherDevicesFallBackToTheCpu) {
  const auto npu = std::make_shared<KirinNPUDeviceInfo>();
  EXPECT_THAT(build_with([&](Context& c) { c.MutableDeviceInfo() = {npu}; }), Fails(kLiteNotSupport));
  EXPECT_EQ(build_with([&](Context& c) {
              c.MutableDeviceInfo() = {npu, std::make_shared<CPUDeviceInfo>()};
            }),
            kSuccess);
  EXPECT_EQ(build_with([](Context& c) { c.MutableDeviceInfo() = {std::make_shared<AutoDeviceInfo>()}; }), kSuccess);
}

TEST(Context, BuildingWritesBackItsChoices) {
  const auto context = cpu_context(2);
  const Context copy = *context;
  context->SetInterOpParallelNum(5);
  built(dense_model(), context);
  EXPECT_EQ(copy.GetThreadNum(), 2);
  EXPECT_EQ(copy.GetInterOpParallelNum(), 2);
  EXPECT_NE(context->MutableDeviceInfo()[0]->GetAllocator(), nullptr);
}

TEST(Context, DevicesCastAndKeepTheirSettings) {
  const std::shared_ptr<DeviceInfoContext> device = std::make_shared<AscendDeviceInfo>();
  EXPECT_EQ(device->Cast<CPUDeviceInfo>(), nullptr);
  device->Cast<Ascend310DeviceInfo>()->SetDynamicBatchSize({1, 2, 8});
  EXPECT_EQ(std::dynamic_pointer_cast<AscendDeviceInfo>(device)->GetDynamicBatchSize(), "1,2,8");
  EXPECT_EQ(KirinNPUDeviceInfo().GetFrequency(), 3);
  EXPECT_EQ(CPUDeviceInfo().Cast<CPUDeviceInfo>(), nullptr);
}

TEST(Inspect, CountsOperatorsParametersAndFlops) {
  Model model = built(OnnxWriter()
                          .input("x", {-1, 3})
                          .weight("rows", {2, 3}, Floats(6))
                          .weight("b", {2}, Floats(2))
                          .node("turn", "Transpose", {"rows"}, "w")
                          .node("project", "MatMul", {"x", "w"}, "p")
                          .node("once", "Add", {"p", "b"}, "q")
                          .node("twice", "Add", {"q", "b"}, "y")
                          .output("y", {-1, 2})
                          .bytes());
  ModelSummary summary;
  ASSERT_EQ(Summarize(model, &summary), kSuccess);
  using testing::FieldsAre;
  EXPECT_THAT(summary.operators, ElementsAre(FieldsAre("Add", 2), FieldsAre("MatMul", 1), FieldsAre("Transpose", 1)));
  EXPECT_EQ(summary.parameters, 8);
  EXPECT_EQ(summary.parameter_bytes, 32);
  EXPECT_FALSE(summary.flops.has_value());

  ASSERT_EQ(model.Resize(model.GetInputs(), {{5, 3}}), kSuccess);
  ASSERT_EQ(Summarize(model, &summary), kSuccess);
  EXPECT_EQ(summary.flops, 2 * 5 * 3 * 2);
  EXPECT_THAT(Summarize(model, nullptr), Fails(kLiteNullptr));
}

TEST(Inspect, ProfilingRunsTheModel) {
  Model model = built(rotation_model());
  fill(model.GetInputs()[0], rotation_input(1));
  std::vector<StepProfile> steps;
  ASSERT_EQ(Profile(model, &steps), kSuccess);
  EXPECT_EQ(values_of(model.GetOutputs()[0]), rotation_output(1));
  const auto step = std::ranges::max_element(steps, {}, &StepProfile::flops);
  ASSERT_NE(step, steps.end());
  EXPECT_EQ(step->node, "rotate");
  EXPECT_EQ(step->flops, 2 * kRotationSize * kRotationSize * kRotationSize);
  EXPECT_GT(step->seconds, 0);
}

}  // namespace
}  // namespace sporeling::test
