#include "include/sporeling/inspect.h"

#include <cmath>

#include "api/helpers.h"

namespace sporeling::test {
namespace {

TEST(Check, ReportsEachOutputAndLeavesItsValues) {
  Model model = built(dense_model());
  ASSERT_THAT(run(model, {1, 2, 3}), ElementsAre(5.5, 7));
  fill(model.GetInputs()[0], {4, -3, 2});
  CheckReport report;
  ASSERT_EQ(Check(model, 0, &report), kSuccess);
  EXPECT_TRUE(report.agrees);
  EXPECT_FALSE(report.parting.has_value());
  EXPECT_THAT(report.outputs, ElementsAre(testing::FieldsAre("y", 0)));
  EXPECT_THAT(values_of(model.GetOutputs()[0]), ElementsAre(5.5, 7));
}

TEST(Check, RefusesWhatItCannotRun) {
  CheckReport report;
  Model unbuilt;
  EXPECT_THAT(Check(unbuilt, 0, &report), Fails(kLiteNullptr, "not been built"));
  Model model = built(dense_model());
  EXPECT_THAT(Check(model, 0, &report), Fails(kLiteInputTensorError, "no data"));
  EXPECT_THAT(Check(model, 0, nullptr), Fails(kLiteNullptr, "report"));
  EXPECT_THAT(Check(model, -1, &report), Fails(kLiteParamInvalid, "tolerance"));
  EXPECT_THAT(Check(model, NAN, &report), Fails(kLiteParamInvalid, "tolerance"));
}

TEST(Precision, IsReducedOnlyForTheModelThatAsks) {
  constexpr float kNeeds24Bits = 1 + 0x1p-23F;  // As bfloat16 it is 1.
  const Floats input(kRotationSize * kRotationSize, kNeeds24Bits);
  const auto context = cpu_context();
  Model before = built(rotation_model(), context);
  context->MutableDeviceInfo()[0]->Cast<CPUDeviceInfo>()->SetEnableFP16(true);
  Model asking = built(rotation_model(), context);
  Model after = built(rotation_model());

  ModelSummary summary;
  ASSERT_EQ(Summarize(asking, &summary), kSuccess);
  EXPECT_TRUE(run(asking, input) == Floats(input.size(), summary.precision == "bf16" ? 1 : kNeeds24Bits));
  for (Model* model : {&before, &after}) {
    ASSERT_EQ(Summarize(*model, &summary), kSuccess);
    EXPECT_EQ(summary.precision, "fp32");
    EXPECT_EQ(summary.instruction_set, InstructionSet());
    EXPECT_TRUE(run(*model, input) == input);
  }
}

TEST(SupportedOperators, ListsThoseOfEachFormat) {
  const auto named = [](const char* name) { return testing::Contains(testing::Field(&SupportedOperator::name, name)); };
  EXPECT_THAT(SupportedOperators(), AllOf(named("Gemm"), named("CONV_2D"), named("Conv2DFusion")));
}

}  // namespace
}  // namespace sporeling::test
