#include "api/heap.h"
#include "api/helpers.h"
#include "include/api/model_group.h"
#include "include/c_api/model_c.h"
#include "include/sporeling/control.h"

namespace sporeling::test {
namespace {

constexpr size_t kWeightBytes = kRotationSize * kRotationSize * sizeof(float);

TEST(Sharing, AFurtherWorkerTakesOnlyItsWorkspace) {
  const std::string file = chain_model(4);
  const auto bytes_for = [&](int workers) {
    const auto config = std::make_shared<RunnerConfig>();
    config->SetWorkersNum(workers);
    config->SetContext(cpu_context());
    return bytes_allocated_in([&] { EXPECT_TRUE(ModelParallelRunner().Init(file.data(), file.size(), config)); });
  };
  MemoryUse use;
  ASSERT_TRUE(PeakMemory(built(file), &use));
  const size_t one = bytes_for(1);
  EXPECT_GT(one, kWeightBytes);
  EXPECT_LT(bytes_for(2) - one, use.workspace + 8192);
}

TEST(Sharing, AFurtherMemberOfOneFileTakesNoWeights) {
  const std::string file = chain_model(4);
  std::vector<Model> models(2);
  ASSERT_TRUE(ModelGroup(ModelGroupFlag::kShareWeight).AddModel(models));
  EXPECT_GT(bytes_allocated_in([&] { EXPECT_TRUE(build(models[0], file)); }), kWeightBytes);
  EXPECT_LT(bytes_allocated_in([&] { EXPECT_TRUE(build(models[1], std::string(file))); }),
            file.size() + kWeightBytes / 4);
  models.erase(models.begin());
  EXPECT_EQ(run(models[0], chain_values(4)), chain_values(4, 4));
}

class Workspace : public testing::Test {
 protected:
  ~Workspace() override { MSModelDestroy(&model_); }

  void build(int64_t rows, int threads = 1) {
    MSContextHandle context = MSContextCreate();
    MSContextSetThreadNum(context, threads);
    MSContextAddDeviceInfo(context, MSDeviceInfoCreate(kMSDeviceTypeCPU));
    const std::string file = chain_model(rows);
    ASSERT_EQ(MSModelBuild(model_, file.data(), file.size(), kMSModelTypeMindIR, context), kMSStatusSuccess);
    if (rows > 0) fill(rows);
  }

  void fill(int64_t rows) {
    inputs_ = MSModelGetInputs(model_);
    std::ranges::copy(chain_values(rows), static_cast<float*>(MSTensorGetMutableData(inputs_.handle_list[0])));
  }

  void resize(int64_t rows) {
    MSShapeInfo shape = {2, {rows, kRotationSize}};
    ASSERT_EQ(MSModelResize(model_, MSModelGetInputs(model_), &shape, 1), kMSStatusSuccess);
    fill(rows);
  }

  MSStatus predict(MSKernelCallBackC before = nullptr) {
    return MSModelPredict(model_, inputs_, &outputs_, before, nullptr);
  }

  Floats output() const {
    const auto* first = static_cast<const float*>(MSTensorGetData(outputs_.handle_list[0]));
    return {first, first + MSTensorGetElementNum(outputs_.handle_list[0])};
  }

  MSModelHandle model_ = MSModelCreate();
  MSTensorHandleArray inputs_{};
  MSTensorHandleArray outputs_{};
};

TEST_F(Workspace, TheModelRunsInItAtAnyAlignmentAndAllocatesNothing) {
  build(64, 2);
  const size_t size = MSModelCalcWorkspaceSize(model_);
  for (size_t offset = 0; offset <= 64; ++offset) {
    std::vector<char> memory(offset + size + 64, '\xff');
    MSModelSetWorkspace(model_, &memory[offset], size);
    MSStatus status = kMSStatusLiteError;
    EXPECT_EQ(allocations_in([&] { status = predict(); }), 0);
    ASSERT_EQ(status, kMSStatusSuccess);
    EXPECT_EQ(output(), chain_values(64, 4));
    EXPECT_EQ(std::count(memory.data(), &memory[offset], '\xff') + std::count(memory.end() - 64, memory.end(), '\xff'),
              offset + 64);
    EXPECT_LT(std::ranges::count(memory, '\xff'), memory.size() - 64 * kRotationSize);
  }
}

TEST_F(Workspace, OneByteShortFailsTheNextRun) {
  build(8);
  std::vector<char> memory(MSModelCalcWorkspaceSize(model_));
  MSModelSetWorkspace(model_, memory.data(), memory.size() - 1);
  EXPECT_EQ(predict(), kMSStatusLiteParamInvalid);
  EXPECT_THAT(SporelingLastError(), HasSubstr("needs " + std::to_string(memory.size())));
  MSModelSetWorkspace(model_, memory.data(), memory.size());
  ASSERT_EQ(predict([](MSTensorHandleArray, MSTensorHandleArray, MSCallBackParamC) { return true; }), kMSStatusSuccess);
  EXPECT_EQ(output(), chain_values(8, 4));

  resize(80);
  EXPECT_GT(MSModelCalcWorkspaceSize(model_), memory.size());
  EXPECT_EQ(predict(), kMSStatusLiteParamInvalid);
  MSModelSetWorkspace(model_, nullptr, 0);
  ASSERT_EQ(predict(), kMSStatusSuccess);
  EXPECT_EQ(output(), chain_values(80, 4));
}

TEST_F(Workspace, NeedsABuiltModelWithSizes) {
  char byte = 0;
  EXPECT_EQ(MSModelCalcWorkspaceSize(nullptr), 0);
  MSModelSetWorkspace(nullptr, &byte, 1);
  EXPECT_THAT(SporelingLastError(), HasSubstr("null"));
  EXPECT_EQ(MSModelCalcWorkspaceSize(model_), 0);
  MSModelSetWorkspace(model_, &byte, 1);
  EXPECT_THAT(SporelingLastError(), HasSubstr("not been built"));
  build(-1);
  EXPECT_EQ(MSModelCalcWorkspaceSize(model_), 0);
  EXPECT_THAT(SporelingLastError(), HasSubstr("resize"));
  resize(2);
  EXPECT_EQ(predict(), kMSStatusSuccess);
}

}  // namespace
}  // namespace sporeling::test
