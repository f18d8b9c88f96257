// Training through the C API and through the 1.x interface.
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <span>

#include "api/training/linear.h"
#include "include/c_api/model_c.h"
#include "include/train/train_session.h"

namespace sporeling::test {
namespace {

MSContextHandle new_context() {
  MSContextHandle context = MSContextCreate();
  MSContextAddDeviceInfo(context, MSDeviceInfoCreate(kMSDeviceTypeCPU));
  return context;
}

Floats floats_at(const void* data, size_t count) {
  return {static_cast<const float*>(data), static_cast<const float*>(data) + count};
}

void feed(void* rows, void* labels) {
  std::memcpy(rows, Linear::kRows.data(), Linear::kRows.size() * sizeof(float));
  std::memcpy(labels, Linear::kLabels.data(), sizeof Linear::kLabels);
}

TEST(CTraining, ConfigurationKeepsWhatItIsGiven) {
  MSTrainCfgHandle config = MSTrainCfgCreate();
  std::array<const char*, 1> names = {"loss"};
  MSTrainCfgSetLossName(config, names.data(), 1);
  MSTrainCfgSetOptimizationLevel(config, kMSKO2);
  size_t count = 0;
  char** given = MSTrainCfgGetLossName(config, &count);
  EXPECT_EQ(count, 1);
  EXPECT_STREQ(given[0], "loss");
  std::free(given[0]);
  std::free(given);
  EXPECT_EQ(MSTrainCfgGetOptimizationLevel(config), kMSKO2);
  MSTrainCfgDestroy(&config);
  EXPECT_EQ(config, nullptr);
}

TEST(CTraining, TrainsAndExports) {
  const std::string file = Linear::file();
  MSModelHandle model = MSModelCreate();
  EXPECT_EQ(MSTrainModelBuild(model, file.data(), file.size(), kMSModelTypeMindIR, new_context(), MSTrainCfgCreate()),
            kMSStatusSuccess);
  const MSTensorHandleArray inputs = MSModelGetInputs(model);
  feed(MSTensorGetMutableData(inputs.handle_list[0]), MSTensorGetMutableData(inputs.handle_list[1]));
  const MSTensorHandleArray before = MSModelGetWeights(model);
  EXPECT_EQ(MSModelSetTrainMode(model, true), kMSStatusSuccess);
  EXPECT_TRUE(MSModelGetTrainMode(model));
  EXPECT_EQ(MSModelSetLearningRate(model, 4), kMSStatusSuccess);
  EXPECT_EQ(MSModelGetLearningRate(model), 4);
  EXPECT_EQ(MSModelRunStep(model, nullptr, nullptr), kMSStatusSuccess);

  EXPECT_EQ(MSModelUpdateWeights(model, before), kMSStatusSuccess);
  for (MSTensorHandle& weight : std::span(before.handle_list, before.handle_num)) MSTensorDestroy(&weight);
  std::free(before.handle_list);
  EXPECT_EQ(MSModelSetupVirtualBatch(model, 1, -1, -1), kMSStatusSuccess);
  EXPECT_EQ(MSRunStep(model, nullptr, nullptr), kMSStatusSuccess);
  EXPECT_THAT(floats_at(MSTensorGetData(MSModelGetOutputs(model).handle_list[0]), 1), Near({std::log(2.0F)}));

  const std::string path = TemporaryFile("").path() + ".ms";
  EXPECT_EQ(MSExportModel(model, kMSModelTypeMindIR, path.c_str(), kMSNO_QUANT, false, nullptr, 0), kMSStatusSuccess);
  MSModelDestroy(&model);
  model = MSModelCreate();
  EXPECT_EQ(MSTrainModelBuildFromFile(model, path.c_str(), kMSModelTypeMindIR, new_context(), nullptr),
            kMSStatusSuccess);
  std::filesystem::remove(path);
  char* bytes = nullptr;
  size_t size = 0;
  EXPECT_EQ(MSExportModelBuffer(model, kMSModelTypeMindIR, &bytes, &size, kMSNO_QUANT, true, nullptr, 0),
            kMSStatusSuccess);
  MSModelDestroy(&model);
  Model inference = built({bytes, size});
  std::free(bytes);
  EXPECT_THAT(run(inference, Linear::kRows), Near(Linear::kScoresAfterOneStep));
}

TEST(TrainSession, TrainsAndExports) {
  using session::LiteSession;
  using session::TrainSession;
  const TemporaryFile file(Linear::file());
  const lite::Context context;
  EXPECT_EQ(TrainSession::CreateTrainSession("missing", &context), nullptr);
  const std::unique_ptr<LiteSession> session(TrainSession::CreateTrainSession(file.path(), &context, true));
  ASSERT_TRUE(session->IsTrain());
  feed(session->GetInputs()[0]->MutableData(), session->GetInputs()[1]->MutableData());
  EXPECT_EQ(session->SetOptimizerParams(session->GetOptimizerParams()), lite::RET_OK);
  EXPECT_EQ(session->UpdateFeatureMaps(session->GetFeatureMaps()), lite::RET_OK);
  ASSERT_EQ(session->RunGraph(), lite::RET_OK);
  EXPECT_THAT(floats_at(session->GetOutputs().begin()->second->MutableData(), 1), Near({std::log(2.0F)}));
  EXPECT_THAT(floats_at(session->GetGradients().at(0)->MutableData(), 4), Near(Linear::kFirstGradient));
  ASSERT_EQ(session->Eval(), lite::RET_OK);
  ASSERT_EQ(session->RunGraph(), lite::RET_OK);
  EXPECT_THAT(floats_at(session->GetPredictions().at(0)->MutableData(), 4), Near(Linear::kScoresAfterOneStep));

  const std::string path = file.path() + ".ms";
  ASSERT_EQ(session->Export(path), lite::RET_OK);
  const std::unique_ptr<LiteSession> joined(
      TrainSession::CreateTransferSession(TemporaryFile(dense_model(2)).path(), path, &context));
  std::filesystem::remove(path);
  ASSERT_TRUE(joined != nullptr && joined->IsEval());
  EXPECT_THAT(joined->GetInputs()[0]->shape(), ElementsAre(2, 3));
}

}  // namespace
}  // namespace sporeling::test
