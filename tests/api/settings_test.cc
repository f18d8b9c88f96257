#include "api/helpers.h"
#include "include/sporeling/inspect.h"
#include "include/sporeling/text_files.h"

namespace sporeling::test {
namespace {

/// The getter gives another value at first, and this one once it is set.
template <typename Owner, typename Base, typename Given, typename Got>
void expect_kept(Owner& owner, void (Base::*set)(Given), Got (Base::*get)() const,
                 const std::type_identity_t<Got>& value) {
  EXPECT_NE((owner.*get)(), value);
  (owner.*set)(value);
  EXPECT_EQ((owner.*get)(), value);
}

TEST(Settings, OfAContextAreKept) {
  Context context;
  expect_kept(context, &Context::SetEnableParallel, &Context::GetEnableParallel, true);
  expect_kept(context, &Context::SetMultiModalHW, &Context::GetMultiModalHW, true);
  expect_kept(context, &Context::SetBuiltInDelegate, &Context::GetBuiltInDelegate, kNNAPI);
  context.SetThreadAffinity(2);
  context.SetThreadAffinity(std::vector{1, 0});
  EXPECT_EQ(context.GetThreadAffinityMode(), 2);
  EXPECT_THAT(context.GetThreadAffinityCoreList(), ElementsAre(1, 0));
}

TEST(Settings, OfEachDeviceAreKept) {
  CPUDeviceInfo cpu;
  expect_kept(cpu, &CPUDeviceInfo::SetEnableFP16, &CPUDeviceInfo::GetEnableFP16, true);
  expect_kept(cpu, &CPUDeviceInfo::SetProvider, &CPUDeviceInfo::GetProvider, "a");
  expect_kept(cpu, &CPUDeviceInfo::SetProviderDevice, &CPUDeviceInfo::GetProviderDevice, "b");

  GPUDeviceInfo gpu;
  expect_kept(gpu, &GPUDeviceInfo::SetDeviceID, &GPUDeviceInfo::GetDeviceID, 3);
  expect_kept(gpu, &GPUDeviceInfo::SetEnableFP16, &GPUDeviceInfo::GetEnableFP16, true);
  expect_kept(gpu, &GPUDeviceInfo::SetPrecisionMode, &GPUDeviceInfo::GetPrecisionMode, "c");
  EXPECT_EQ(gpu.GetRankID(), 0);
  EXPECT_EQ(gpu.GetGroupSize(), 1);

  KirinNPUDeviceInfo npu;
  expect_kept(npu, &KirinNPUDeviceInfo::SetEnableFP16, &KirinNPUDeviceInfo::GetEnableFP16, true);
  expect_kept(npu, &KirinNPUDeviceInfo::SetFrequency, &KirinNPUDeviceInfo::GetFrequency, 1);

  using Ascend = AscendDeviceInfo;
  Ascend ascend;
  expect_kept(ascend, &Ascend::SetDeviceID, &Ascend::GetDeviceID, 4);
  expect_kept(ascend, &Ascend::SetInputShapeMap, &Ascend::GetInputShapeMap, {{0, {1, 2}}});
  expect_kept(ascend, &Ascend::SetOutputType, &Ascend::GetOutputType, kFloat32);
  expect_kept(ascend, &Ascend::SetInsertOpConfigPath, &Ascend::GetInsertOpConfigPath, "x");
  expect_kept(ascend, &Ascend::SetInputFormat, &Ascend::GetInputFormat, "x");
  expect_kept(ascend, &Ascend::SetInputShape, &Ascend::GetInputShape, "x");
  expect_kept(ascend, &Ascend::SetDynamicImageSize, &Ascend::GetDynamicImageSize, "x");
  expect_kept(ascend, &Ascend::SetPrecisionMode, &Ascend::GetPrecisionMode, "x");
  expect_kept(ascend, &Ascend::SetOpSelectImplMode, &Ascend::GetOpSelectImplMode, "x");
  expect_kept(ascend, &Ascend::SetFusionSwitchConfigPath, &Ascend::GetFusionSwitchConfigPath, "x");
  expect_kept(ascend, &Ascend::SetBufferOptimizeMode, &Ascend::GetBufferOptimizeMode, "x");

  EXPECT_THAT((std::vector{cpu.GetDeviceType(), gpu.GetDeviceType(), npu.GetDeviceType(), ascend.GetDeviceType(),
                           AutoDeviceInfo().GetDeviceType()}),
              ElementsAre(kCPU, kGPU, kKirinNPU, kAscend, kAllDevice));
  EXPECT_TRUE(Model::CheckModelSupport(kCPU, kMindIR));
  EXPECT_FALSE(Model::CheckModelSupport(kAscend, kMindIR));
}

TEST(Settings, OnlyATfliteModelHasASignatureToChoose) {
  Model model;
  ASSERT_EQ(ChooseSignature(model, "serve"), kSuccess);
  EXPECT_THAT(build(model, dense_model()), Fails(kLiteParamInvalid, "TFLite"));
  model = built(dense_model());
  EXPECT_THAT(ChooseSignature(model, "serve"), Fails(kLiteModelRebuild));
}

TEST(Settings, TextIsReadWithoutItsMarkAndWithOneKindOfLineEnd) {
  std::string text;
  ASSERT_EQ(ReadText(TemporaryFile("\xEF\xBB\xBFx\r\ny").path(), &text), kSuccess);
  EXPECT_EQ(text, "x\ny");
  EXPECT_THAT(ReadText(TemporaryFile("x").path(), nullptr), Fails(kLiteNullptr));
}

}  // namespace
}  // namespace sporeling::test
