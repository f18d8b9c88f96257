#include <sys/wait.h>
#include <unistd.h>

#include "api/helpers.h"
#include "include/sporeling/control.h"
#include "include/sporeling/devices.h"
#include "include/sporeling/inspect.h"

namespace sporeling::test {
namespace {

std::shared_ptr<Context> gpu_context(uint32_t id = 0, bool has_cpu = false) {
  auto context = has_cpu ? cpu_context() : std::make_shared<Context>();
  const auto gpu = std::make_shared<GPUDeviceInfo>();
  gpu->SetDeviceID(id);
  context->MutableDeviceInfo().insert(context->MutableDeviceInfo().begin(), gpu);
  return context;
}

ModelSummary summary_of(const Model& model) {
  ModelSummary summary;
  EXPECT_EQ(Summarize(model, &summary), kSuccess);
  return summary;
}

GpuDevice first_device() {
  std::vector<GpuDevice> devices;
  EXPECT_EQ(ListGpuDevices(&devices), kSuccess);
  return devices.at(0);
}

TEST(Gpu, AloneItIsAnyOpenClDevice) {
  EXPECT_TRUE(Model::CheckModelSupport(kGPU, kMindIR));
  EXPECT_THAT(ListGpuDevices(nullptr), Fails(kLiteNullptr));
  Model model = built(dense_model(), gpu_context());
  EXPECT_THAT(run(model, {1, 2, 3}), ElementsAre(5.5, 7));
  EXPECT_EQ(summary_of(model).instruction_set, "OpenCL: " + first_device().name);

  ASSERT_EQ(model.UpdateWeights({MSTensor("b", kFloat32, {2}, Floats{1, 1}.data(), 8)}), kSuccess);
  ASSERT_EQ(ReleaseMemory(model), kSuccess);
  EXPECT_THAT(run(model, {1, 2, 3}), ElementsAre(6, 9));
  EXPECT_THAT(summary_of(model).instruction_set, HasSubstr("OpenCL"));
}

TEST(Gpu, ItFallsBackOnlyToACpuThatIsListed) {
  Model model;
  EXPECT_THAT(build(model, dense_model(), gpu_context(99)), Fails(kLiteNotSupport, "no OpenCL device 99"));
  EXPECT_EQ(summary_of(built(dense_model(), gpu_context(99, true))).instruction_set, InstructionSet());
  const GpuDevice first = first_device();
  EXPECT_EQ(summary_of(built(dense_model(), gpu_context(0, true))).instruction_set,
            first.is_gpu ? "OpenCL: " + first.name : InstructionSet());
}

TEST(Gpu, EitherSettingAsksForHalves) {
  for (const bool by_mode : {false, true}) {
    const auto context = gpu_context();
    const auto gpu = context->MutableDeviceInfo()[0]->Cast<GPUDeviceInfo>();
    by_mode ? gpu->SetPrecisionMode("preferred_fp16") : gpu->SetEnableFP16(true);
    Model model = built(dense_model(), context);
    EXPECT_EQ(summary_of(model).precision, "fp16");
    EXPECT_THAT(run(model, {1.001F, 2, 3}), ElementsAre(5.5, 7));  // Halves lie 1/256 apart there.
  }
}

TEST(Gpu, CallbacksSeeEachNodeWithItsTime) {
  Model model = built(dense_model(), gpu_context());
  fill(model.GetInputs()[0], {1, 2, 3});
  std::vector<Floats> seen;
  const auto after = [&](const auto& /*inputs*/, const std::vector<MSTensor>& outputs, const MSCallBackParam& node) {
    EXPECT_GT(node.execute_time, 0);
    seen.push_back(values_of(outputs[0]));
    return true;
  };
  ASSERT_EQ(model.Predict(nullptr, after), kSuccess);
  EXPECT_THAT(seen, ElementsAre(Floats{5, 8}, Floats{5.5, 7}, Floats{5.5, 7}));
}

TEST(Gpu, ACancelledRunLeavesTheModelUsable) {
  Model model = built(dense_model(), gpu_context());
  const std::atomic<bool> cancel = true;
  std::vector<MSTensor> outputs;
  EXPECT_THAT(Predict(model, {tensor_of({1, 3}, {1, 2, 3})}, &outputs, {&cancel}), Fails(kMDInterrupted));
  EXPECT_THAT(run(model, {1, 2, 3}), ElementsAre(5.5, 7));
}

TEST(Gpu, AForkedChildGetsAnErrorAndNoHang) {
  Model model = built(dense_model(), gpu_context());
  ASSERT_THAT(run(model, {1, 2, 3}), ElementsAre(5.5, 7));
  const pid_t child = fork();
  if (child == 0) {
    const bool is_refused = model.Predict().ToString().find("forked") != std::string::npos;
    model = built(dense_model(), gpu_context(0, true));
    _exit(is_refused && run(model, {1, 2, 3}) == Floats{5.5, 7} ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

}  // namespace
}  // namespace sporeling::test
