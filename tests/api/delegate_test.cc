#include "api/extending.h"
#include "include/api/serialization.h"
#include "include/sporeling/inspect.h"

namespace sporeling::test {
namespace {

using Tensors = std::vector<MSTensor>;

/// y = sin(x w), times 2, through the nodes "project", "wave" and "double".
std::string wave_model(int64_t rows = 1) {
  return OnnxWriter()
      .input("x", {rows, 3})
      .weight("w", {3, 2}, {1, -1, 2, 0, 0, 3})
      .node("project", "MatMul", {"x", "w"}, "p")
      .node("wave", "Sin", {"p"}, "s")
      .node("double", "Add", {"s", "s"}, "y")
      .output("y", {rows, 2})
      .bytes();
}

/// Puts `body` in the place of every node of a type.
FunctionDelegate::Body replacing(schema::PrimitiveType type, const FunctionKernel::Body& body,
                                 std::string* log = nullptr) {
  return [=](LiteDelegateGraph& model) {
    for (auto node = model.BeginKernelIterator(); node != model.EndKernelIterator();) {
      const bool is_taken = model.GetPrimitive(*node)->value_type() == type;
      node = is_taken
                 ? model.Replace(node, node + 1,
                                 new FunctionKernel((*node)->inputs(), (*node)->outputs(), nullptr, nullptr, body, log))
                 : node + 1;
    }
    return Status();
  };
}

const FunctionKernel::Body kPlusOne = mapping([](float x) { return x + 1; });

TEST(Delegate, TakesSomeNodesOfAnyFormatAndTheRestStayTuned) {
  for (const std::string& file : {wave_model(), wave_model(-1), as_ms(wave_model())}) {
    std::string log;
    {
      Model model = built(file, delegating(replacing(schema::PrimitiveType_Sin, kPlusOne, &log)));
      ASSERT_TRUE(model.Resize(model.GetInputs(), {{1, 3}}));
      EXPECT_THAT(run(model, {1, 2, 3}), ElementsAre(12, 18));
      ASSERT_TRUE(model.Resize(model.GetInputs(), {{2, 3}}));
      EXPECT_THAT(model.GetOutputs()[0].Shape(), ElementsAre(2, 2));
      EXPECT_THAT(run(model, {1, 2, 3, 0, 0, 0}), ElementsAre(12, 18, 2, 2));
      EXPECT_EQ(log, "prepare execute resize execute ");

      std::vector<StepProfile> steps;
      ASSERT_TRUE(Profile(model, &steps));
      EXPECT_THAT(steps, AllOf(testing::SizeIs(3), testing::Each(testing::Field(
                                                       &StepProfile::kernel, testing::Not(HasSubstr("reference"))))));
      std::string nodes;
      ASSERT_TRUE(model.Predict([&](const Tensors& inputs, const auto&, const MSCallBackParam& node) {
        return !(nodes += node.node_type + std::to_string(inputs.size())).empty();
      }));
      EXPECT_EQ(nodes, "MatMulFusion2Delegate1AddFusion2");
      ModelSummary summary;
      EXPECT_TRUE(Summarize(model, &summary) && summary.operators.size() == 3);
      Buffer written;
      EXPECT_THAT(Serialization::ExportModel(model, kMindIR, &written), Fails(kLiteNotSupport, "delegate"));
    }
    EXPECT_THAT(log, testing::EndsWith("execute destroy "));
  }
}

TEST(Delegate, SeesNodesTensorsAndWeights) {
  bool has_looked = false;
  const auto look = [&](LiteDelegateGraph& model) {
    const std::vector<kernel::Kernel*>& nodes = *model.nodes();
    EXPECT_EQ(model.GetVersion(), SCHEMA_CUR);
    EXPECT_EQ(nodes.size(), 3);
    EXPECT_EQ(nodes[1]->name(), "wave");
    EXPECT_EQ(nodes[1]->type(), schema::PrimitiveType_Sin);
    EXPECT_EQ(nodes[1]->inputs(), nodes[0]->outputs());
    EXPECT_THAT(nodes[1]->outputs()[0].Shape(), ElementsAre(1, 2));
    EXPECT_EQ(nodes[1]->InferShape(), 0);
    EXPECT_EQ(model.inputs()[0], nodes[0]->inputs()[0]);
    EXPECT_EQ(model.outputs(), nodes[2]->outputs());
    EXPECT_TRUE(nodes[0]->inputs()[1].IsConst());
    const bool is_transposed = model.GetPrimitive(nodes[0])->value_as_MatMulFusion()->transpose_b();
    EXPECT_EQ(values_of(nodes[0]->inputs()[1]),
              is_transposed ? Floats({1, 2, 0, -1, 0, 3}) : Floats({1, -1, 2, 0, 0, 3}));
    EXPECT_EQ(model.GetPrimitive(nullptr), nullptr);
    EXPECT_EQ(model.Replace(model.EndKernelIterator(), model.EndKernelIterator(), nullptr),
              model.BeginKernelIterator());
    has_looked = true;
    return Status();
  };
  for (const std::string& file : {wave_model(), as_ms(wave_model())}) {
    Model model = built(file, delegating(look));
    EXPECT_TRUE(std::exchange(has_looked, false));
    EXPECT_THAT(run(model, {1, 2, 3}),
                ElementsAre(testing::FloatEq(2 * std::sin(5.0F)), testing::FloatEq(2 * std::sin(8.0F))));
    Buffer written;
    EXPECT_EQ(Serialization::ExportModel(model, kONNX, &written), kSuccess);
  }
}

TEST(Delegate, OneKernelMayStandForARunOfNodesWhoseWeightsItKeeps) {
  const auto take_two = [](LiteDelegateGraph& model) {
    const auto first = model.BeginKernelIterator();
    const auto body = [weights = first[0]->inputs()[1]](Tensors& inputs, Tensors& outputs) {
      fill(outputs[0], {values_of(inputs[0])[2], values_of(weights)[5]});
      return 0;
    };
    const auto next = model.Replace(
        first, first + 2, new FunctionKernel({first[0]->inputs()[0]}, first[1]->outputs(), nullptr, nullptr, body));
    EXPECT_EQ((*next)->name(), "double");
    return Status();
  };
  Graph graph;
  const std::string file = wave_model();
  ASSERT_TRUE(Serialization::Load(file.data(), file.size(), kMindIR, &graph));
  Model model;
  ASSERT_EQ(model.Build(GraphCell(graph), delegating(take_two)), kSuccess);
  EXPECT_THAT(run(model, {1, 2, 4}), ElementsAre(8, 6));
}

TEST(Delegate, MayWorkNodeByNode) {
  struct ByNode : Delegate {
    Status Init() override { return kSuccess; }
    Status Build(LiteDelegateGraph* /*model*/) override { return kSuccess; }
    void ReplaceNodes(const std::shared_ptr<LiteDelegateGraph>& graph) override { inputs_ = graph->inputs(); }
    bool IsDelegateNode(const std::shared_ptr<kernel::Kernel>& node) override { return node->name() == "wave"; }
    std::shared_ptr<kernel::Kernel> CreateKernel(const std::shared_ptr<kernel::Kernel>& node) override {
      return std::make_shared<FunctionKernel>(node->inputs(), node->outputs(), node->primitive(), node->context(),
                                              kPlusOne);
    }
  };
  const auto context = cpu_context();
  context->set_delegate(std::make_shared<ByNode>());
  Model model = built(wave_model(), context);
  EXPECT_THAT(run(model, {1, 2, 3}), ElementsAre(12, 18));
  EXPECT_EQ(context->get_delegate(), context->GetDelegate());
  EXPECT_EQ(context->GetDelegate()->inputs().at(0).Name(), "x");
  EXPECT_THAT(context->GetDelegate()->outputs(), IsEmpty());
}

TEST(Delegate, WhatMsCannotSayStillRuns) {
  const std::string file = OnnxWriter()
                               .input("x", {2})
                               .integer("n", 2)
                               .node("a", "Sin", {"x"}, "s")
                               .doubling_loop("n", "s", "l")
                               .node("b", "Asinh", {"l"}, "h")
                               .node("c", "Sin", {"h"}, "y")
                               .output("y", {2})
                               .bytes();
  Model model = built(file, delegating(replacing(schema::PrimitiveType_Sin, kPlusOne)));
  EXPECT_THAT(run(model, {0, 1}),
              ElementsAre(testing::FloatEq(std::asinh(4.0F) + 1), testing::FloatEq(std::asinh(8.0F) + 1)));
}

TEST(Delegate, MayTakeACustomNodeThatHasNoKernel) {
  const std::string file =
      OnnxWriter().input("x", {2}).custom_node("mine", "Accelerated", {"x"}, {"y"}).output("y", {2}).bytes();
  Model model;
  EXPECT_THAT(build(model, file, delegating(replacing(schema::PrimitiveType_Sin, kPlusOne))),
              Fails(kLiteError, "'Accelerated' has no kernel"));
  ASSERT_EQ(build(model, file, delegating(replacing(schema::PrimitiveType_Custom, kPlusOne))), kSuccess);
  EXPECT_THAT(run(model, {1, 2}), ElementsAre(2, 3));
}

TEST(Delegate, ItsFailuresAreTheBuilds) {
  Model model;
  const auto attempt = [&](const FunctionDelegate::Body& body, StatusCode start = kSuccess) {
    return build(model, wave_model(), delegating(body, start));
  };
  const auto with_kernel = [&](const std::function<kernel::Kernel*(kernel::Kernel&)>& make) {
    return attempt([&](LiteDelegateGraph& graph) {
      graph.Replace(graph.BeginKernelIterator(), graph.BeginKernelIterator() + 2, make(*graph.nodes()->at(0)));
      return Status();
    });
  };
  EXPECT_THAT(attempt(nullptr, kLiteMemoryFailed), Fails(kLiteMemoryFailed, "Init"));
  EXPECT_THAT(attempt([](const auto&) { return Status(kLiteFormatError, "why"); }), Fails(kLiteFormatError, "why"));
  EXPECT_THAT(with_kernel([](auto&) { return nullptr; }), Fails(kLiteNullptr));
  EXPECT_THAT(with_kernel([](auto& node) {
                return new FunctionKernel(node.inputs(), {MSTensor()}, nullptr, nullptr, kPlusOne);
              }),
              Fails(kLiteParamInvalid, "not one of the model's"));
  EXPECT_THAT(with_kernel([](auto& node) {
                return new FunctionKernel(node.inputs(), node.outputs(), nullptr, nullptr, kPlusOne);
              }),
              Fails(kLiteError, "'s'"));
  const auto context = cpu_context();
  context->set_delegate(std::make_shared<AbstractDelegate>());
  EXPECT_THAT(build(model, wave_model(), context), Fails(kLiteParamInvalid, "Delegate"));
  EXPECT_EQ(attempt(nullptr, kLiteNotSupport), kSuccess);
}

TEST(Devices, OneThatWeLackFallsToTheNextOrIsNamed) {
  const std::map<std::string, std::function<void(Context&)>> lacking = {
      {"Kirin NPU", [](Context& to) { to.MutableDeviceInfo().push_back(std::make_shared<KirinNPUDeviceInfo>()); }},
      {"Ascend", [](Context& to) { to.MutableDeviceInfo().push_back(std::make_shared<AscendDeviceInfo>()); }},
      {"CoreML", [](Context& to) { to.SetBuiltInDelegate(kCoreML); }},
      {"NNAPI", [](Context& to) { to.SetBuiltInDelegate(kNNAPI); }}};
  for (const auto& [name, add] : lacking) {
    const auto context = std::make_shared<Context>();
    EXPECT_EQ(context->GetBuiltInDelegate(), kNoDelegate);
    add(*context);
    Model model;
    EXPECT_THAT(build(model, dense_model(), context), Fails(kLiteNotSupport, name));
    context->MutableDeviceInfo().push_back(std::make_shared<CPUDeviceInfo>());
    context->SetDelegate(std::make_shared<CoreMLDelegate>());
    ASSERT_EQ(build(model, dense_model(), context), kSuccess);
    EXPECT_THAT(run(model, {1, 2, 3}), ElementsAre(5.5, 7));
  }
  EXPECT_THAT(CoreMLDelegate().Init(), Fails(kLiteNotSupport, "CoreML"));
  EXPECT_THAT(CoreMLDelegate().Build(nullptr), Fails(kLiteNotSupport, "CoreML"));
}

}  // namespace
}  // namespace sporeling::test
