#include <gmock/gmock.h>

#include "api/corpus.h"
#include "api/models.h"
#include "include/sporeling/last_error.h"
#include "internal/include/model.h"

namespace sporeling::test {
namespace {

using testing::ElementsAre;

TEST_F(Corpus, TheInternalModelDescribesAFileOfTheV0Schema) {
  std::string file = content_of(folder_ / "ms-v0-mobilefacenet/model.ms");
  const std::unique_ptr<Model> model(Model::Import(file.data(), file.size()));
  ASSERT_NE(model, nullptr) << SporelingLastError();
  EXPECT_EQ(std::string_view(model->buf, file.size()), file);
  const std::string cut = file.substr(0, file.size() / 2);
  EXPECT_EQ(Model::Import(cut.data(), cut.size()), nullptr);
  const std::string original = std::exchange(file, {});
  model->Free();
  model->Free();
  EXPECT_EQ(model->buf, nullptr);

  std::map<int, int> counts;
  for (const Node* node : model->nodes_) {
    ++counts[node->primitive_->type_];
    EXPECT_EQ(node->name_.substr(0, 99), node->primitive_->name_);
    if (node->primitive_->type_ != KernelType_Conv2D) continue;
    const MSTensor& filters = *model->all_tensors_.at(node->input_indices_.at(1));
    EXPECT_EQ(filters.category_, MSTensor::CONST);
    EXPECT_EQ(filters.format_, Format_KHWC);
    EXPECT_NE(original.find(static_cast<const char*>(filters.data_), 0, filters.Size()), original.npos);
  }
  // As the case's own description counts them.
  EXPECT_EQ(counts, (std::map<int, int>{{KernelType_Add, 63},
                                        {KernelType_Nhwc2Nchw, 51},
                                        {KernelType_Mul, 51},
                                        {KernelType_Nchw2Nhwc, 50},
                                        {KernelType_Conv2D, 34},
                                        {KernelType_Activation, 34},
                                        {KernelType_DepthwiseConv2D, 17},
                                        {KernelType_BiasAdd, 1}}));
  EXPECT_THAT(model->input_indices_, ElementsAre(0));
  EXPECT_THAT(model->output_indices_, ElementsAre(354));
  const MSTensor& input = *model->all_tensors_[0];
  EXPECT_EQ(input.data_, nullptr);
  EXPECT_EQ(input.data_type_, kNumberTypeFloat32);
  EXPECT_THAT(input.shape_, ElementsAre(1, 112, 112, 3));

  const std::string later = content_of(folder_ / "ms-lenet-infer/model.ms");
  EXPECT_EQ(Model::Import(later.data(), later.size()), nullptr);
  EXPECT_THAT(SporelingLastError(), testing::HasSubstr("v0 schema"));
}

TEST(InternalModel, RefusesOtherFiles) {
  EXPECT_EQ(Model::Import(nullptr, 8), nullptr);
  const std::string onnx = dense_model();
  EXPECT_EQ(Model::Import(onnx.data(), onnx.size()), nullptr);
  EXPECT_THAT(SporelingLastError(), testing::HasSubstr("not a .ms"));
}

TEST(InternalModel, ATensorKnowsItsSize) {
  MSTensor tensor{.data_type_ = kNumberTypeInt16, .shape_ = {2, 3}};
  EXPECT_EQ(tensor.ElementsNum(), 6);
  EXPECT_EQ(tensor.Size(), 12);
  tensor.shape_ = {1 << 16, 1 << 16};
  EXPECT_EQ(tensor.Size(), 0);
}

}  // namespace
}  // namespace sporeling::test
