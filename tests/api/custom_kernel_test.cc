#include <thread>

#include "api/extending.h"
#include "include/api/model_parallel_runner.h"
#include "include/api/serialization.h"
#include "include/registry/register_kernel.h"
#include "include/registry/register_kernel_interface.h"
#include "include/sporeling/inspect.h"

namespace sporeling::test {
namespace {

using registry::RegisterKernel;
using registry::RegisterKernelInterface;
using schema::PrimitiveType_Abs;
using Tensors = std::vector<MSTensor>;

registry::CreateKernel creator_of(const FunctionKernel::Body& body, std::string* log = nullptr) {
  return
      [=](const Tensors& inputs, const Tensors& outputs, const schema::Primitive* primitive, const Context* context) {
        return std::make_shared<FunctionKernel>(inputs, outputs, primitive, context, body, log);
      };
}

class SameShape : public kernel::KernelInterface {
 public:
  using KernelInterface::Infer;
  Status Infer(Tensors* inputs, Tensors* outputs, const schema::Primitive* /*primitive*/) override {
    for (MSTensor& output : *outputs) output.SetShape(inputs->at(0).Shape());
    return kSuccess;
  }
};

std::shared_ptr<kernel::KernelInterface> same_shape() { return std::make_shared<SameShape>(); }

std::map<std::string, std::string> attributes_of(const schema::Primitive* primitive) {
  std::map<std::string, std::string> all;
  for (const schema::Attribute* each : *primitive->value_as_Custom()->attr())
    all[each->name()->str()].assign(each->data()->begin(), each->data()->end());
  return all;
}

std::shared_ptr<kernel::Kernel> create_scale(const Tensors& inputs, const Tensors& outputs,
                                             const schema::Primitive* primitive, const Context* context) {
  const float factor = std::stof(attributes_of(primitive).at("factor"));
  return creator_of(mapping([=](float x) { return factor * x; }))(inputs, outputs, primitive, context);
}

REGISTER_CUSTOM_KERNEL(CPU, Tests, kFloat32, Scale, create_scale)
REGISTER_CUSTOM_KERNEL_INTERFACE(Tests, Scale, same_shape)
REGISTER_KERNEL(CPU, Tests, kFloat32, PrimitiveType_Abs, creator_of(mapping([](float x) { return x + 100; })))
REGISTER_KERNEL_INTERFACE(Tests, PrimitiveType_Abs, same_shape)

void register_kernel(const std::string& type, const FunctionKernel::Body& body, std::string* log = nullptr) {
  ASSERT_EQ(RegisterKernel::RegCustomKernel("CPU", "Tests", kFloat32, type, creator_of(body, log)), kSuccess);
}

/// y = type(-x) w, for the w of `dense_model`.
std::string between_layers(const std::string& type, int64_t rows = 1) {
  return OnnxWriter()
      .input("x", {rows, 3})
      .weight("w", {3, 2}, {1, -1, 2, 0, 0, 3})
      .node("negate", "Neg", {"x"}, "a")
      .custom_node("mine", type, {"a"}, {"b"})
      .node("project", "MatMul", {"b", "w"}, "y")
      .output("y", {rows, 2})
      .bytes();
}

std::string alone(const std::string& type, const Extents& declared) {
  return OnnxWriter().input("x", {3}).custom_node("mine", type, {"x"}, {"y"}).output("y", declared).bytes();
}

/// One Custom node of the type Scale, with the factor 3.
std::string custom_ms() {
  flatbuffers::FlatBufferBuilder b;
  const std::vector<int32_t> shape = {2};
  const std::vector<uint8_t> factor = {'3'};
  const std::vector<uint32_t> in = {0};
  const std::vector<uint32_t> out = {1};
  const std::vector attributes = {schema::CreateAttributeDirect(b, "factor", &factor)};
  const auto primitive = schema::CreatePrimitive(b, schema::PrimitiveType_Custom,
                                                 schema::CreateCustomDirect(b, "Scale", &attributes).Union());
  const std::vector nodes = {schema::CreateCNodeDirect(b, "mine", primitive, &in, &out)};
  const std::vector tensors = {schema::CreateTensorDirect(b, 0, static_cast<int>(kFloat32), &shape),
                               schema::CreateTensorDirect(b, 0, static_cast<int>(kFloat32))};
  schema::FinishMetaGraphBuffer(b, schema::CreateMetaGraphDirect(b, "", "", 0, &in, &out, 0, &nodes, &tensors));
  return {reinterpret_cast<const char*>(b.GetBufferPointer()), b.GetSize()};
}

TEST(CustomKernel, ServesACustomNodeOfMs) {
  Model model = built(custom_ms());
  EXPECT_THAT(model.GetOutputs()[0].Shape(), ElementsAre(2));
  EXPECT_THAT(run(model, {1, -2}), ElementsAre(3, -6));
}

TEST(CustomKernel, ServesAnOnnxNodeAmongTunedOnesAtAnySize) {
  for (const int64_t rows : {1, -1}) {
    Model model = built(between_layers("Scale", rows));
    ASSERT_EQ(model.Resize(model.GetInputs(), {{2, 3}}), kSuccess);
    EXPECT_THAT(model.GetOutputs()[0].Shape(), ElementsAre(2, 2));
    EXPECT_THAT(run(model, {1, 2, 3, 0, 0, -2}), ElementsAre(-12.5, -20, 0, 15));
    std::vector<StepProfile> steps;
    ASSERT_TRUE(Profile(model, &steps));
    EXPECT_THAT(steps, testing::Each(testing::Field(&StepProfile::kernel, testing::Not(HasSubstr("reference")))));
    std::string nodes;
    ASSERT_TRUE(model.Predict(nullptr, [&](const auto&, const auto&, const MSCallBackParam& node) {
      return !(nodes += node.node_type).empty();
    }));
    EXPECT_EQ(nodes, "NegScaleMatMul");
    CheckReport report;
    EXPECT_TRUE(Check(model, 1e-6, &report) && report.agrees);
  }
}

TEST(CustomKernel, WorksThroughALoadedGraph) {
  Graph graph;
  std::string file = between_layers("Scale");
  ASSERT_EQ(Serialization::Load(file.data(), file.size(), kMindIR, &graph), kSuccess);
  file.assign(file.size(), 0);
  Model model;
  ASSERT_EQ(model.Build(GraphCell(graph), cpu_context()), kSuccess);
  EXPECT_THAT(run(model, {1, 2, 3}), ElementsAre(-12.5, -20));
}

TEST(CustomKernel, IsPreparedOnceAndResizedOnChange) {
  static std::string log;
  register_kernel("Logged", mapping([](float x) { return x; }), &log);
  ASSERT_EQ(RegisterKernelInterface::CustomReg("Tests", "Logged", same_shape), kSuccess);
  {
    Model model = built(between_layers("Logged"));
    EXPECT_EQ(std::exchange(log, ""), "prepare ");
    run(model, {1, 2, 3});
    run(model, {1, 2, 3});
    for (const int rows : {2, 1}) {
      ASSERT_TRUE(model.Resize(model.GetInputs(), {{rows, 3}}));
      run(model, Floats(3 * rows));
    }
  }
  EXPECT_EQ(std::exchange(log, ""), "execute execute resize execute resize execute destroy ");
}

TEST(CustomKernel, SeesItsNodeAndItsConfiguration) {
  static std::shared_ptr<kernel::Kernel> made;
  const auto create = [](const Tensors& inputs, const Tensors& outputs, const schema::Primitive* primitive,
                         const Context* context) {
    EXPECT_FALSE(inputs[0].IsConst());
    EXPECT_TRUE(inputs[1].IsConst());
    EXPECT_THAT(values_of(inputs[1]), ElementsAre(7));
    return made = creator_of([](Tensors& in, Tensors& out) {
             for (size_t i = 0; i < 3; ++i)
               fill(out[i], {values_of(in[0])[0] + values_of(in[1])[0] * static_cast<float>(i)});
             return 0;
           })(inputs, outputs, primitive, context);
  };
  ASSERT_TRUE(RegisterKernel::RegCustomKernel("CPU", "Tests", kFloat32, "Three", create) &&
              RegisterKernelInterface::CustomReg("Tests", "Three", same_shape));
  Model model;
  ASSERT_TRUE(model.UpdateConfig("mine", {"key", "value"}));
  ASSERT_EQ(build(model, OnnxWriter()
                             .input("x", {1})
                             .weight("w", {1}, {7})
                             .custom_node("n", "Three", {"x", "w"}, {"a", "b", "c"})
                             .output("c", {1})
                             .output("a", {1})
                             .bytes()),
            kSuccess);
  EXPECT_THAT(run(model, {1}), ElementsAre(15));
  EXPECT_THAT(values_of(model.GetOutputs()[1]), ElementsAre(1));

  EXPECT_EQ(made->name(), "n");
  EXPECT_EQ(made->type(), schema::PrimitiveType_Custom);
  EXPECT_EQ(made->quant_type(), schema::QuantType_QUANT_NONE);
  EXPECT_EQ(made->context()->GetThreadNum(), 1);
  EXPECT_EQ(made->GetConfig("mine").at("key"), "value");
  EXPECT_THAT(made->GetConfig("other"), IsEmpty());
  EXPECT_EQ(attributes_of(made->primitive()),
            (std::map<std::string, std::string>{{"axes", "1,-2"}, {"factor", "2.5"}, {"note", "é"}}));
  EXPECT_EQ(made->inputs()[0].Data(), nullptr);
  MSTensor weight = tensor_of({1}, {8});
  weight.SetTensorName("w");
  EXPECT_THAT(model.UpdateWeights({weight}), Fails(kLiteParamInvalid, "'w'"));
  made = nullptr;
}

TEST(CustomKernel, MayDecideItsShapeInEachRun) {
  register_kernel("Positive", [](Tensors& inputs, Tensors& outputs) {
    Floats kept = values_of(inputs[0]);
    std::erase_if(kept, [](float x) { return x <= 0; });
    outputs[0].SetShape({std::ssize(kept)});
    std::ranges::copy(kept, static_cast<float*>(outputs[0].MutableData()));
    return 0;
  });
  Model model = built(OnnxWriter()
                          .input("x", {3})
                          .custom_node("n", "Positive", {"x"}, {"a"})
                          .node("m", "Neg", {"a"}, "y")
                          .output("y", {-1})
                          .bytes());
  EXPECT_THAT(run(model, {1, -2, 3}), ElementsAre(-1, -3));
  EXPECT_THAT(run(model, {-1, 2, -3}), ElementsAre(-2));
}

TEST(CustomKernel, WithoutAShapeRuleHasTheFilesShapeAtTheFilesSizes) {
  register_kernel("Plain", [](Tensors& inputs, Tensors& outputs) {
    if (outputs[0].MutableData() != nullptr) fill(outputs[0], values_of(inputs[0]));
    return 0;
  });
  Model model = built(alone("Plain", {1, 3}));
  EXPECT_THAT(model.GetOutputs()[0].Shape(), ElementsAre(1, 3));
  EXPECT_THAT(run(model, {1, 2, 3}), ElementsAre(1, 2, 3));
  ASSERT_TRUE(model.Resize(model.GetInputs(), {{4}}));
  EXPECT_THAT(run(model, {1, 2, 3, 4}), IsEmpty());
  EXPECT_THAT(SporelingLastError(), HasSubstr("KernelInterface"));
}

TEST(CustomKernel, ItsFaultsAreNamedAndLeaveTheModelUsable) {
  register_kernel("Faulty", [](Tensors& inputs, Tensors& outputs) {
    const float order = values_of(inputs[0])[0];
    if (order == 2) outputs[0].SetShape({1});
    if (order == 3) throw std::runtime_error("oops");
    if (order == 4) outputs[0].SetData(std::calloc(3, sizeof(float)));
    return order == 1 ? static_cast<int>(kLiteParamInvalid) : 0;
  });
  Model model = built(alone("Faulty", {3}));
  Tensors outputs;
  const auto obey = [&](float order) { return model.Predict({tensor_of({3}, {order, 0, 0})}, &outputs); };
  EXPECT_THAT(obey(1), Fails(kLiteParamInvalid, "'mine' failed in Execute"));
  EXPECT_THAT(obey(2), Fails(kLiteInferError, "from float32[3] to float32[1]"));
  EXPECT_THAT(obey(3), Fails(kLiteError, "oops"));
  fill(model.GetOutputs()[0], {9, 9, 9});
  ASSERT_EQ(obey(4), kSuccess);
  EXPECT_THAT(values_of(outputs[0]), ElementsAre(0, 0, 0));
}

TEST(CustomKernel, ANodeWithoutOneIsRefused) {
  Model model;
  EXPECT_THAT(build(model, alone("Unheard", {3})), Fails(kLiteError, "test.Unheard"));
  ASSERT_TRUE(RegisterKernel::RegCustomKernel("CPU", "Tests", DataType::kNumberTypeInt8, "Bytes", creator_of(nullptr)));
  EXPECT_THAT(build(model, alone("Bytes", {3})), Fails(kLiteError, "registered for float32"));
  ASSERT_TRUE(
      RegisterKernel::RegCustomKernel("CPU", "Tests", kFloat32, "Null", [](const auto&...) { return nullptr; }));
  EXPECT_THAT(build(model, alone("Null", {3})), Fails(kLiteError, "returned null"));
}

TEST(CustomKernel, ServesARunnersWorkersAtOnce) {
  const std::string file = between_layers("Scale", -1);
  ModelParallelRunner runner;
  ASSERT_EQ(runner.Init(file.data(), file.size()), kSuccess);
  std::vector<std::jthread> callers;
  for (int caller = 1; caller <= 4; ++caller) {
    callers.emplace_back([&, caller] {
      Tensors outputs;
      for (int round = 0; round < 50; ++round) {
        ASSERT_EQ(runner.Predict({tensor_of({caller, 3}, Floats(3 * caller, -2))}, &outputs), kSuccess);
        EXPECT_THAT(values_of(outputs[0]), AllOf(testing::SizeIs(2 * caller), testing::Each(testing::AnyOf(15, 10))));
      }
    });
  }
}

TEST(Provider, ReplacesABuiltInOperatorOnlyWhereTheContextNamesIt) {
  const std::string file =
      OnnxWriter().input("x", {2}).node("a", "Abs", {"x"}, "h").node("b", "Neg", {"h"}, "y").output("y", {2}).bytes();
  for (const std::string provider : {"", "Others", "Tests"}) {
    const auto context = cpu_context();
    context->MutableDeviceInfo()[0]->SetProvider(provider);
    Model model = built(file, context);
    EXPECT_EQ(run(model, {-1, 2}), provider == "Tests" ? Floats({-99, -102}) : Floats({-1, -2}));
  }
}

TEST(Registry, FindsWhatWasRegistered) {
  const std::string file = custom_ms();
  const schema::Primitive* custom = schema::GetMetaGraph(file.data())->nodes()->Get(0)->primitive();
  registry::KernelDesc wanted{kFloat32, schema::PrimitiveType_Custom, "", ""};
  EXPECT_TRUE(RegisterKernel::GetCreator(custom, &wanted));
  EXPECT_EQ(wanted.arch, "CPU");
  wanted.provider = "Others";
  EXPECT_FALSE(RegisterKernel::GetCreator(custom, &wanted));
  EXPECT_FALSE(RegisterKernel::GetCreator(nullptr, &wanted) || RegisterKernel::GetCreator(custom, nullptr));

  const FunctionKernel kernel({}, {}, custom, nullptr, nullptr);
  EXPECT_NE(RegisterKernelInterface::GetKernelInterface("", nullptr, &kernel), nullptr);
  EXPECT_EQ(RegisterKernelInterface::GetKernelInterface("Others", custom), nullptr);
  EXPECT_EQ(RegisterKernelInterface::GetKernelInterface("", nullptr), nullptr);
  EXPECT_THAT(RegisterKernel::RegKernel("CPU", "Tests", kFloat32, 999, creator_of(nullptr)), Fails(kLiteParamInvalid));
  EXPECT_THAT(RegisterKernel::RegCustomKernel("CPU", "Tests", kFloat32, "Empty", nullptr), Fails(kLiteNullptr));
  EXPECT_THAT(RegisterKernelInterface::Reg("Tests", PrimitiveType_Abs, nullptr), Fails(kLiteNullptr));
  EXPECT_THAT(RegisterKernelInterface::CustomReg("Tests", "", same_shape), Fails(kLiteParamInvalid));
}

TEST(Kernel, KeepsWhatItIsGiven) {
  struct Bare : kernel::Kernel {
    explicit Bare(const schema::Primitive* primitive) {
      primitive_ = primitive;
      Initialize();
      SetAttr("key", "value");
    }
    int Prepare() override { return 0; }
    int ReSize() override { return 0; }
    int Execute() override { return 0; }
  };
  const std::string file = custom_ms();
  EXPECT_EQ(Bare(schema::GetMetaGraph(file.data())->nodes()->Get(0)->primitive()).type(), schema::PrimitiveType_Custom);
  Bare kernel(nullptr);
  const MSTensor a;
  const MSTensor b;
  kernel.set_inputs({a, a});
  kernel.set_input(b, 1);
  kernel.set_outputs({a});
  kernel.set_output(b, 0);
  EXPECT_THAT(kernel.inputs(), ElementsAre(a, b));
  EXPECT_THAT(kernel.outputs(), ElementsAre(b));
  EXPECT_EQ(kernel.GetAttr("key") + kernel.GetAttr("other"), "value");
  EXPECT_EQ(kernel.InferShape(), static_cast<int>(kLiteNotSupport));
}

}  // namespace
}  // namespace sporeling::test
