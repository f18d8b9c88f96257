#include <array>
#include <cstdlib>
#include <cstring>

#include "api/heap.h"
#include "api/helpers.h"
#include "include/c_api/model_c.h"

namespace sporeling::test {
namespace {

constexpr MSDataType kCFloat32 = kMSDataTypeNumberTypeFloat32;

MSContextHandle new_context() {
  MSContextHandle context = MSContextCreate();
  MSContextAddDeviceInfo(context, MSDeviceInfoCreate(kMSDeviceTypeCPU));
  return context;
}

MSStatus build_c(MSModelHandle model, const std::string& file, MSContextHandle context) {
  return MSModelBuild(model, file.data(), file.size(), kMSModelTypeMindIR, context);
}

Floats floats_of(MSTensorHandle tensor) {
  const auto* data = static_cast<const float*>(MSTensorGetData(tensor));
  return data != nullptr ? Floats(data, data + MSTensorGetElementNum(tensor)) : Floats();
}

Extents shape_of(MSTensorHandle tensor) {
  size_t rank = 0;
  const int64_t* shape = MSTensorGetShape(tensor, &rank);
  return {shape, shape + rank};
}

std::string take_text(const char* text) {
  std::string copy = text;
  std::free(const_cast<char*>(text));
  return copy;
}

class CModel : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(build_c(model_, dense_model(), new_context()), kMSStatusSuccess);
    inputs_ = MSModelGetInputs(model_);
    set_input({1, 2, 3});
  }
  ~CModel() override { MSModelDestroy(&model_); }

  void set_input(const Floats& values) const {
    ASSERT_EQ(MSTensorGetDataSize(inputs_.handle_list[0]), values.size() * sizeof(float));
    std::memcpy(MSTensorGetMutableData(inputs_.handle_list[0]), values.data(), values.size() * sizeof(float));
  }
  MSStatus predict() { return MSModelPredict(model_, inputs_, &outputs_, nullptr, nullptr); }

  MSModelHandle model_ = MSModelCreate();
  MSTensorHandleArray inputs_{};
  MSTensorHandleArray outputs_{};
};

TEST_F(CModel, RunsAndResizesThroughStableHandles) {
  ASSERT_EQ(predict(), kMSStatusSuccess);
  ASSERT_EQ(outputs_.handle_num, 1);
  MSTensorHandle output = outputs_.handle_list[0];
  EXPECT_THAT(floats_of(output), ElementsAre(5.5, 7));

  MSShapeInfo shape{2, {2, 3}};
  ASSERT_EQ(MSModelResize(model_, inputs_, &shape, 1), kMSStatusSuccess);
  set_input({1, 2, 3, 4, -3, 2});
  ASSERT_EQ(predict(), kMSStatusSuccess);
  EXPECT_THAT(shape_of(output), ElementsAre(2, 2));
  EXPECT_THAT(floats_of(output), ElementsAre(5.5, 7, 0, 1));
  EXPECT_EQ(MSModelGetOutputs(model_).handle_list, outputs_.handle_list);
  EXPECT_EQ(MSModelGetOutputByTensorName(model_, "y"), output);
  EXPECT_EQ(MSModelGetInputByTensorName(model_, "x"), inputs_.handle_list[0]);
  EXPECT_EQ(MSModelGetInputByTensorName(model_, "y"), nullptr);
}

TEST_F(CModel, AWarmRunAllocatesNothing) {
  ASSERT_EQ(predict(), kMSStatusSuccess);
  EXPECT_EQ(allocations_in([&] { EXPECT_TRUE(predict() == kMSStatusSuccess); }), 0);
}

TEST_F(CModel, BadArgumentsAreRefused) {
  const Extents extents{3, 1};
  const Floats values(3);
  MSTensorHandle wrong = MSTensorCreate("t", kCFloat32, extents.data(), 2, values.data(), 12);
  EXPECT_EQ(MSModelPredict(model_, {1, &wrong}, &outputs_, nullptr, nullptr), kMSStatusLiteInputTensorError);
  EXPECT_THAT(SporelingLastError(), HasSubstr("must be float32[1, 3], but got float32[3, 1]"));
  MSTensorDestroy(&wrong);
  EXPECT_EQ(MSModelPredict(model_, {1, &wrong}, &outputs_, nullptr, nullptr), kMSStatusLiteNullptr);
  EXPECT_EQ(MSModelPredict(model_, {1, nullptr}, &outputs_, nullptr, nullptr), kMSStatusLiteNullptr);
  EXPECT_EQ(MSModelPredict(model_, {0, nullptr}, &outputs_, nullptr, nullptr), kMSStatusLiteError);
  EXPECT_EQ(MSModelPredict(model_, inputs_, nullptr, nullptr, nullptr), kMSStatusLiteNullptr);
  EXPECT_EQ(MSModelResize(model_, inputs_, nullptr, 1), kMSStatusLiteNullptr);
  for (MSShapeInfo shape : {MSShapeInfo{33, {}}, MSShapeInfo{2, {-1, 3}}}) {
    EXPECT_EQ(MSModelResize(model_, inputs_, &shape, 1), kMSStatusLiteInputParamInvalid);
  }
  EXPECT_EQ(MSModelGetInputByTensorName(model_, nullptr), nullptr);
  EXPECT_EQ(build_c(model_, dense_model(), new_context()), kMSStatusLiteModelRebuild);
}

TEST_F(CModel, ItsTensorsCannotBeDestroyed) {
  MSTensorDestroy(&inputs_.handle_list[0]);
  EXPECT_EQ(predict(), kMSStatusSuccess);
}

TEST_F(CModel, CallbacksSeeNodesAndTensors) {
  static std::vector<std::pair<std::string, Floats>> log;
  log.clear();
  const MSKernelCallBackC after = [](MSTensorHandleArray inputs, MSTensorHandleArray outputs, MSCallBackParamC node) {
    log.emplace_back(std::string(node.node_name) + " " + node.node_type + " " + MSTensorGetName(inputs.handle_list[0]),
                     floats_of(outputs.handle_list[0]));
    return true;
  };
  ASSERT_EQ(MSModelPredict(model_, inputs_, &outputs_, nullptr, after), kMSStatusSuccess);
  EXPECT_EQ(log,
            (decltype(log){
                {"project MatMul x", {5, 8}}, {"shift Add product", {5.5, 7}}, {"rectify Relu shifted", {5.5, 7}}}));
}

// In the tests of ownership, the sanitizers see a leak or a second release.

TEST(COwnership, ATakenContextLivesAsLongAsAnyOfItsModels) {
  MSContextHandle context = MSContextCreate();
  MSDeviceInfoHandle device = MSDeviceInfoCreate(kMSDeviceTypeCPU);
  MSContextAddDeviceInfo(context, device);
  MSDeviceInfoDestroy(&device);
  EXPECT_EQ(device, nullptr);

  MSModelHandle failed = MSModelCreate();
  MSModelHandle model = MSModelCreate();
  EXPECT_EQ(build_c(failed, "no model", context), kMSStatusLiteError);
  EXPECT_EQ(MSModelGetInputs(failed).handle_num, 0);
  EXPECT_EQ(MSModelBuildFromFile(model, TemporaryFile(dense_model()).path().c_str(), kMSModelTypeMindIR, context),
            kMSStatusSuccess);
  MSModelDestroy(&failed);
  EXPECT_GT(MSContextGetThreadNum(context), 0);
  MSContextDestroy(&context);
  MSModelDestroy(&model);
  EXPECT_EQ(context, nullptr);
  EXPECT_EQ(model, nullptr);
}

TEST(COwnership, ATensorBorrowsClonesAndTakesData) {
  const Extents extents{2};
  const Floats values{1, 2};
  MSTensorHandle tensor = MSTensorCreate("t", kCFloat32, extents.data(), 1, values.data(), 8);
  EXPECT_EQ(MSTensorGetData(tensor), values.data());
  MSTensorHandle clone = MSTensorClone(tensor);
  MSTensorSetData(tensor, std::calloc(2, sizeof(float)));
  EXPECT_THAT(floats_of(tensor), ElementsAre(0, 0));
  MSTensorDestroy(&tensor);
  EXPECT_EQ(tensor, nullptr);
  EXPECT_STREQ(MSTensorGetName(clone), "t_duplicate");
  EXPECT_EQ(floats_of(clone), values);
  MSTensorDestroy(&clone);
}

TEST(CSettings, AreKept) {
  MSContextHandle context = MSContextCreate();
  const std::array<int32_t, 2> cores{3, 1};
  MSContextSetThreadNum(context, 5);
  MSContextSetThreadAffinityMode(context, 2);
  MSContextSetThreadAffinityCoreList(context, cores.data(), 2);
  MSContextSetEnableParallel(context, true);
  EXPECT_EQ(MSContextGetThreadNum(context), 5);
  EXPECT_EQ(MSContextGetThreadAffinityMode(context), 2);
  EXPECT_TRUE(MSContextGetEnableParallel(context));
  size_t count = 0;
  const int32_t* list = MSContextGetThreadAffinityCoreList(context, &count);
  EXPECT_THAT(std::vector(list, list + count), ElementsAre(3, 1));
  std::free(const_cast<int32_t*>(list));
  MSContextDestroy(&context);

  for (const MSDeviceType type : {kMSDeviceTypeCPU, kMSDeviceTypeGPU, kMSDeviceTypeKirinNPU}) {
    MSDeviceInfoHandle device = MSDeviceInfoCreate(type);
    MSDeviceInfoSetProvider(device, "maker");
    MSDeviceInfoSetProviderDevice(device, "chip");
    MSDeviceInfoSetEnableFP16(device, true);
    MSDeviceInfoSetFrequency(device, 4);
    EXPECT_EQ(MSDeviceInfoGetDeviceType(device), type);
    EXPECT_EQ(take_text(MSDeviceInfoGetProvider(device)), "maker");
    EXPECT_EQ(take_text(MSDeviceInfoGetProviderDevice(device)), "chip");
    EXPECT_EQ(MSDeviceInfoGetEnableFP16(device), type != kMSDeviceTypeKirinNPU);
    EXPECT_EQ(MSDeviceInfoGetFrequency(device), type == kMSDeviceTypeKirinNPU ? 4 : -1);
    MSDeviceInfoDestroy(&device);
  }
  EXPECT_EQ(MSDeviceInfoCreate(kMSDeviceTypeInvalid), nullptr);
}

TEST(CNullHandles, AreHarmless) {
  for (const auto destroy : {MSModelDestroy, MSContextDestroy, MSDeviceInfoDestroy, MSTensorDestroy}) {
    void* none = nullptr;
    destroy(&none);
    destroy(nullptr);
  }
  MSContextSetThreadNum(nullptr, 1);
  MSContextSetThreadAffinityMode(nullptr, 1);
  MSContextSetThreadAffinityCoreList(nullptr, nullptr, 1);
  MSContextSetEnableParallel(nullptr, true);
  MSContextAddDeviceInfo(nullptr, nullptr);
  EXPECT_EQ(MSContextGetThreadNum(nullptr), 0);
  EXPECT_EQ(MSContextGetThreadAffinityMode(nullptr), 0);
  EXPECT_EQ(MSContextGetThreadAffinityCoreList(nullptr, nullptr), nullptr);
  EXPECT_FALSE(MSContextGetEnableParallel(nullptr));

  MSDeviceInfoSetProvider(nullptr, nullptr);
  MSDeviceInfoSetProviderDevice(nullptr, nullptr);
  MSDeviceInfoSetEnableFP16(nullptr, true);
  MSDeviceInfoSetFrequency(nullptr, 1);
  EXPECT_EQ(MSDeviceInfoGetDeviceType(nullptr), kMSDeviceTypeInvalid);
  EXPECT_EQ(MSDeviceInfoGetProvider(nullptr), nullptr);
  EXPECT_EQ(MSDeviceInfoGetProviderDevice(nullptr), nullptr);
  EXPECT_FALSE(MSDeviceInfoGetEnableFP16(nullptr));
  EXPECT_EQ(MSDeviceInfoGetFrequency(nullptr), -1);

  MSTensorSetName(nullptr, nullptr);
  MSTensorSetDataType(nullptr, kCFloat32);
  MSTensorSetShape(nullptr, nullptr, 1);
  MSTensorSetFormat(nullptr, kMSFormatNC);
  MSTensorSetData(nullptr, nullptr);
  EXPECT_EQ(MSTensorCreate(nullptr, kCFloat32, nullptr, 0, nullptr, 0), nullptr);
  EXPECT_EQ(MSTensorCreate("t", kCFloat32, nullptr, 1, nullptr, 0), nullptr);
  EXPECT_EQ(MSTensorClone(nullptr), nullptr);
  EXPECT_EQ(MSTensorGetName(nullptr), nullptr);
  EXPECT_EQ(MSTensorGetDataType(nullptr), kMSDataTypeUnknown);
  EXPECT_EQ(MSTensorGetFormat(nullptr), kMSFormatNCHW);
  EXPECT_THAT(shape_of(nullptr), IsEmpty());
  EXPECT_EQ(MSTensorGetData(nullptr), nullptr);
  EXPECT_EQ(MSTensorGetMutableData(nullptr), nullptr);
  EXPECT_EQ(MSTensorGetElementNum(nullptr), 0);
  EXPECT_EQ(MSTensorGetDataSize(nullptr), 0);

  MSTensorHandleArray outputs{7, nullptr};
  EXPECT_EQ(MSModelBuild(nullptr, nullptr, 0, kMSModelTypeMindIR, nullptr), kMSStatusLiteNullptr);
  EXPECT_EQ(MSModelBuildFromFile(nullptr, nullptr, kMSModelTypeMindIR, nullptr), kMSStatusLiteNullptr);
  EXPECT_EQ(MSModelResize(nullptr, {}, nullptr, 0), kMSStatusLiteNullptr);
  EXPECT_EQ(MSModelPredict(nullptr, {}, &outputs, nullptr, nullptr), kMSStatusLiteNullptr);
  EXPECT_EQ(outputs.handle_num, 0);
  EXPECT_EQ(MSModelGetInputs(nullptr).handle_num, 0);
  EXPECT_EQ(MSModelGetOutputs(nullptr).handle_list, nullptr);
  EXPECT_EQ(MSModelGetOutputByTensorName(nullptr, "y"), nullptr);
}

}  // namespace
}  // namespace sporeling::test
