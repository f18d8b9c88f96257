#include <random>

#include "api/corpus.h"
#include "api/extending.h"
#include "include/lite_session.h"
#include "include/version.h"

namespace sporeling::test {
namespace {

using session::LiteSession;
using Faces = std::vector<tensor::MSTensor*>;

Floats floats_of(tensor::MSTensor* tensor) {
  const auto* first = static_cast<const float*>(tensor->data());
  return {first, first + tensor->ElementsNum()};
}

std::unique_ptr<LiteSession> session_of(const std::string& file, const lite::Context& context = {}) {
  return std::unique_ptr<LiteSession>(LiteSession::CreateSession(file.data(), file.size(), &context));
}

TEST(LiteSession, RunsAModelThatHasSinceBeenFreed) {
  for (const std::string& file : {dense_model(), as_ms(dense_model())}) {
    const lite::Context context;
    const std::unique_ptr<LiteSession> session(LiteSession::CreateSession(&context));
    const std::unique_ptr<lite::Model> model(lite::Model::Import(file.data(), file.size()));
    EXPECT_EQ(session->RunGraph(), lite::RET_NULL_PTR);
    EXPECT_THAT(session->GetInputs(), IsEmpty());
    EXPECT_EQ(session->CompileGraph(nullptr), lite::RET_NULL_PTR);
    ASSERT_EQ(session->CompileGraph(model.get()), lite::RET_OK);
    EXPECT_NE(session->CompileGraph(model.get()), lite::RET_OK);
    model->Free();
    session->BindThread(true);

    tensor::MSTensor* input = session->GetInputsByTensorName("x");
    ASSERT_EQ(session->GetInputs(), Faces{input});
    EXPECT_EQ(input->data(), nullptr);
    EXPECT_EQ(session->RunGraph(), lite::RET_INPUT_TENSOR_ERROR);
    std::ranges::copy(Floats{1, 2, 3}, static_cast<float*>(input->MutableData()));
    ASSERT_EQ(session->RunGraph(), lite::RET_OK);
    tensor::MSTensor* output = session->GetOutputByTensorName("y");
    EXPECT_THAT(floats_of(output), ElementsAre(5.5, 7));
    EXPECT_THAT(session->GetOutputs(), ElementsAre(testing::Pair("y", output)));
    EXPECT_THAT(session->GetOutputTensorNames(), ElementsAre("y"));
    EXPECT_EQ(session->GetOutputsByNodeName("rectify"), Faces{output});
    EXPECT_EQ(session->GetOutputByTensorName("z"), nullptr);
    EXPECT_EQ(session->GetInputsByTensorName("z"), nullptr);

    EXPECT_EQ(session->Resize({output}, {{2, 3}}), lite::RET_PARAM_INVALID);
    EXPECT_EQ(session->Resize({nullptr}, {{2, 3}}), lite::RET_NULL_PTR);
    ASSERT_EQ(session->Resize({input}, {{2, 3}}), lite::RET_OK);
    Floats rows = {1, 1, 1, 1, 2, 3};
    input->set_data(rows.data());
    ASSERT_EQ(session->RunGraph(), lite::RET_OK);
    EXPECT_THAT(output->shape(), ElementsAre(2, 2));
    EXPECT_THAT(floats_of(output), ElementsAre(3.5, 1, 5.5, 7));
  }
}

TEST(LiteSession, CallbacksSeeEachNode) {
  const auto session = session_of(dense_model());
  Floats x = {1, 2, 3};
  session->GetInputs()[0]->set_data(x.data());
  std::vector<Floats> seen;
  std::string names;
  const KernelCallBack before = [&](const Faces& inputs, const Faces&, const CallBackParam& node) {
    names += node.node_name + ":" + node.node_type + ":" + inputs[0]->tensor_name() + " ";
    return true;
  };
  const KernelCallBack after = [&](const Faces&, const Faces& outputs, const CallBackParam& node) {
    EXPECT_GE(static_cast<const GPUCallBackParam&>(node).execute_time, 0);
    seen.push_back(floats_of(outputs[0]));
    return true;
  };
  ASSERT_EQ(session->RunGraph(before, after), lite::RET_OK);
  EXPECT_EQ(names, "project:MatMul:x shift:Add:product rectify:Relu:shifted ");
  EXPECT_EQ(seen, (std::vector<Floats>{{5, 8}, {5.5, 7}, {5.5, 7}}));
}

TEST(LiteSession, HeedsItsContext) {
  EXPECT_EQ(LiteSession::CreateSession(nullptr), nullptr);
  EXPECT_EQ(session_of("no model"), nullptr);
  lite::Context context;
  context.device_list_ = {{lite::DT_NPU}};
  EXPECT_EQ(LiteSession::CreateSession(&context), nullptr);
  EXPECT_THAT(SporelingLastError(), HasSubstr("Kirin NPU"));

  context.device_list_.push_back({lite::DT_CPU, {{false, lite::HIGHER_CPU}}});
  const auto allocator = std::make_shared<OddAllocator>();
  context.allocator = allocator;
  bool is_offered = false;
  context.delegate = std::make_shared<FunctionDelegate>([&](const auto&) { return is_offered = true, Status(); });
  const auto session = session_of(dense_model(), context);
  EXPECT_TRUE(allocator->blocks.contains(session->GetInputs()[0]->MutableData()));
  EXPECT_TRUE(is_offered);
}

TEST(LiteTensor, IsACopyThatCanBeRelabelled) {
  Floats values = {1, 2, 3, 4};
  EXPECT_EQ(tensor::MSTensor::CreateTensor("t", kNumberTypeFloat32, {2, 2}, values.data(), 15), nullptr);
  const std::unique_ptr<tensor::MSTensor> made(
      tensor::MSTensor::CreateTensor("t", kNumberTypeFloat32, {2, 2}, values.data(), 16));
  values[0] = 9;
  made->set_tensor_name("u");
  made->set_shape({3});
  EXPECT_EQ(made->tensor_name(), "u");
  EXPECT_EQ(made->data_type(), kNumberTypeFloat32);
  EXPECT_EQ(made->Size(), 12);
  EXPECT_THAT(floats_of(made.get()), ElementsAre(1, 2, 3));
  EXPECT_THAT(lite::MSTensorToStrings(made.get()), IsEmpty());
  EXPECT_THAT(lite::MSTensorToStrings(nullptr), IsEmpty());
  EXPECT_EQ(lite::StringsToMSTensor({"a"}, nullptr), lite::RET_NULL_PTR);
  ASSERT_EQ(lite::StringsToMSTensor({"a", "", "bc"}, made.get()), lite::RET_OK);
  EXPECT_THAT(lite::MSTensorToStrings(made.get()), ElementsAre("a", "", "bc"));
  made->set_shape({1 << 16, 1 << 16});
  EXPECT_EQ(made->ElementsNum(), -1);
}

TEST(LiteModel, DescribesAndExportsItsFile) {
  const std::string file = as_ms(sum_and_difference_model());
  const TemporaryFile saved(file);
  const std::unique_ptr<lite::Model> model(lite::Model::Import(saved.path().c_str()));
  const lite::LiteGraph& graph = model->graph_;
  ASSERT_EQ(graph.all_nodes_.size(), 2);
  const lite::LiteGraph::Node& node = *graph.all_nodes_[1];
  EXPECT_EQ(node.name_ + node.op_type_, "subtractSubFusion");
  EXPECT_EQ(static_cast<const schema::Primitive*>(node.primitive_)->value_type(), schema::PrimitiveType_SubFusion);
  EXPECT_EQ(node.input_indices_, graph.input_indices_);
  EXPECT_EQ(graph.all_tensors_.at(node.output_indices_[0])->name()->str(), "difference");
  EXPECT_THAT(graph.sub_graphs_.at(0)->node_indices_, ElementsAre(0, 1));

  size_t size = 0;
  ASSERT_EQ(lite::Model::Export(model.get(), nullptr, &size), lite::RET_OK);
  std::string copy(size--, 0);
  EXPECT_EQ(lite::Model::Export(model.get(), copy.data(), &size), lite::RET_PARAM_INVALID);
  ASSERT_EQ(lite::Model::Export(model.get(), copy.data(), &size), lite::RET_OK);
  EXPECT_EQ(copy, file);
  const TemporaryFile exported("");
  ASSERT_EQ(lite::Model::Export(model.get(), exported.path().c_str()), lite::RET_OK);
  EXPECT_EQ(std::filesystem::file_size(exported.path()), file.size());

  model->Free();
  EXPECT_TRUE(model->buf == nullptr && node.primitive_ == nullptr && graph.all_tensors_.empty());
  EXPECT_EQ(lite::Model::Export(model.get(), exported.path().c_str()), lite::RET_NULL_PTR);
  EXPECT_EQ(lite::Model::Export(nullptr, nullptr, &size), lite::RET_NULL_PTR);
  model->Destroy();
  EXPECT_THAT(graph.all_nodes_, IsEmpty());
}

TEST(LiteModel, IsNullForWhatIsNoModel) {
  const std::string file = as_ms(dense_model());
  EXPECT_EQ(lite::Model::Import(file.data(), file.size() / 2), nullptr);
  EXPECT_EQ(lite::Model::Import("no model", 8), nullptr);
  EXPECT_EQ(lite::Model::Import(nullptr, 8), nullptr);
  EXPECT_EQ(lite::Model::Import(nullptr), nullptr);
  EXPECT_EQ(lite::Model::Import("missing.ms"), nullptr);
  EXPECT_THAT(SporelingLastError(), HasSubstr("missing.ms"));
  EXPECT_EQ(lite::GetErrorInfo(lite::RET_NULL_PTR), Status::CodeAsString(kLiteNullptr));
  EXPECT_THAT(lite::Version(), testing::StartsWith("MindSpore Lite "));
}

TEST_F(Corpus, ALiteSessionRunsAFileOfTheV0Schema) {
  const std::filesystem::path folder = folder_ / "ms-v0-mobilefacenet";
  const std::unique_ptr<lite::Model> model(lite::Model::Import((folder / "model.ms").c_str()));
  ASSERT_NE(model, nullptr) << SporelingLastError();
  EXPECT_EQ(model->graph_.all_nodes_.size(), 301);
  const auto session = session_of({model->buf, model->buf_size_});
  const auto elements = [&](const char* name, size_t size) {
    const std::string array = content_of(folder / name);
    Floats values(size / sizeof(float));
    std::memcpy(values.data(), &array[array.size() - size], size);
    return values;
  };
  Floats input = elements("input_0.npy", session->GetInputs()[0]->Size());
  session->GetInputs()[0]->set_data(input.data());
  ASSERT_EQ(session->RunGraph(), lite::RET_OK);
  tensor::MSTensor* output = session->GetOutputByTensorName("354");
  EXPECT_THAT(floats_of(output),
              testing::Pointwise(testing::FloatNear(1e-4), elements("expected_0.npy", output->Size())));
}

TEST(LiteModel, ADamagedFileIsRefusedOrSafeToReadAndToDelegate) {
  const std::string whole = as_ms(dense_model());
  const auto take_first = [runs = 0](LiteDelegateGraph& model) mutable {
    if (!model.nodes()->empty()) wrap(model, model.BeginKernelIterator(), runs);
    return Status();
  };
  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < 2000; ++round) {
    std::string file = whole;
    file[random() % file.size()] = static_cast<char>(random() % 64);
    const std::unique_ptr<lite::Model> listed(lite::Model::Import(file.data(), file.size()));
    for (const schema::Tensor* tensor : listed ? listed->graph_.all_tensors_ : std::vector<schema::Tensor*>()) {
      EXPECT_LT(flatbuffers::GetString(tensor->name()).size(), file.size());
    }
    Model model;
    refused += build(model, file, delegating(take_first)) ? 0 : 1;
  }
  EXPECT_THAT(refused, AllOf(testing::Gt(0), testing::Lt(2000)));
}

}  // namespace
}  // namespace sporeling::test
