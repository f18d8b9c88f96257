#include "include/api/serialization.h"

#include <array>

#include "api/helpers.h"
#include "base/temporary_folder.h"
#include "include/sporeling/convert.h"

namespace sporeling::test {
namespace {

std::string bytes_of(const Buffer& buffer) { return {static_cast<const char*>(buffer.Data()), buffer.DataSize()}; }

std::string exported(const Model& model, ModelType type, const std::vector<std::string>& outputs = {}) {
  Buffer buffer;
  EXPECT_EQ(Serialization::ExportModel(model, type, &buffer, kNoQuant, true, outputs), kSuccess);
  return bytes_of(buffer);
}

Floats result_of(const Graph& graph) {
  Model model;
  EXPECT_EQ(model.Build(GraphCell(graph), cpu_context()), kSuccess);
  return run(model, {1, 2, 3});
}

TEST(Load, AGraphOutlivesItsBufferAndServesManyModels) {
  std::string file = dense_model();
  Graph graph;
  EXPECT_TRUE(graph == nullptr);
  ASSERT_EQ(Serialization::Load(file.data(), file.size(), kONNX, &graph), kSuccess);
  file.assign(file.size(), '\xff');
  EXPECT_TRUE(graph != nullptr);
  EXPECT_EQ(graph.ModelType(), kONNX);
  EXPECT_THAT(result_of(graph), ElementsAre(5.5, 7));
  EXPECT_THAT(result_of(graph), ElementsAre(5.5, 7));
}

TEST(Load, APathMayLackItsExtension) {
  const TemporaryFolder folder;
  const std::string stem = folder.path() / "dense";
  ASSERT_EQ(Serialization::ExportModel(built(dense_model()), kMindIR, stem), kSuccess);
  std::vector<Graph> graphs;
  ASSERT_EQ(Serialization::Load({stem, stem + ".ms"}, kMindIR, &graphs), kSuccess);
  ASSERT_EQ(graphs.size(), 2);
  EXPECT_THAT(result_of(graphs[1]), ElementsAre(5.5, 7));
  EXPECT_THAT(Serialization::Load({stem, stem + "_missing"}, kMindIR, &graphs), Fails(kLiteError, "dense_missing"));
  EXPECT_EQ(graphs.size(), 2);
}

TEST(Load, NullsAreErrors) {
  const std::string file = dense_model();
  Graph graph;
  EXPECT_THAT(Serialization::Load(file.data(), file.size(), kONNX, nullptr), Fails(kLiteNullptr));
  EXPECT_THAT(Serialization::Load(nullptr, 4, kONNX, &graph), Fails(kLiteNullptr));
  EXPECT_THAT(Model().Build(GraphCell(graph), cpu_context()), Fails(kLiteNullptr));
  EXPECT_THAT(Model().Build(GraphCell(), cpu_context()), Fails(kLiteNullptr));
}

TEST(GraphCell, RunsByItself) {
  const TemporaryFile file(dense_model());
  Graph graph;
  ASSERT_EQ(Serialization::Load(file.path(), kONNX, &graph), kSuccess);
  GraphCell cell(graph);
  cell.SetContext(cpu_context());
  EXPECT_THAT(cell.Load(1), Fails(kLiteParamInvalid));
  EXPECT_EQ(cell.GetInputs().at(0).Name(), "x");
  std::vector<MSTensor> outputs;
  ASSERT_EQ(cell.Run({tensor_of({1, 3}, {1, 2, 3})}, &outputs), kSuccess);
  EXPECT_THAT(values_of(outputs.at(0)), ElementsAre(5.5, 7));
  EXPECT_EQ(cell.GetOutputs().at(0).Name(), "y");
}

TEST(ExportModel, TheTypeTellsTheFormat) {
  const Model model = built(dense_model(-1));
  for (const ModelType type : {kMindIR, kMindIR_Lite, kONNX}) {
    const std::string file = exported(model, type);
    EXPECT_EQ(file.substr(4, 4) == "MSL2", type != kONNX);
    Model again = built(file);
    ASSERT_EQ(again.Resize(again.GetInputs(), {{2, 3}}), kSuccess);
    EXPECT_THAT(run(again, {1, 2, 3, 0, 0, 0}), ElementsAre(5.5, 7, 0.5, 0));
  }
}

TEST(ExportModel, RestoresPackedWeightsOnceTheFileIsGone) {
  Model model;
  ASSERT_EQ(model.Build(TemporaryFile(rotation_model()).path(), kONNX, cpu_context()), kSuccess);
  Model again = built(exported(model, kMindIR));
  EXPECT_EQ(run(again, rotation_input(1)), rotation_output(1));
}

TEST(ExportModel, CutsAtNamedTensors) {
  const Model model = built(OnnxWriter()
                                .input("a", {2})
                                .input("b", {2})
                                .node("negate", "Neg", {"a"}, "minus")
                                .node("add", "Add", {"minus", "b"}, "y")
                                .output("y", {2})
                                .bytes());
  for (const ModelType type : {kMindIR, kONNX}) {
    Model part = built(exported(model, type, {"minus"}));
    EXPECT_THAT(part.GetOutputTensorNames(), ElementsAre("minus"));
    EXPECT_THAT(run(part, {1, -2}), ElementsAre(-1, 2));
  }
  Buffer buffer;
  EXPECT_THAT(Serialization::ExportModel(model, kMindIR, &buffer, kNoQuant, true, {"plus"}),
              Fails(kLiteParamInvalid, "'plus'"));
}

TEST(ExportModel, Refusals) {
  const Model model = built(dense_model());
  Buffer buffer;
  EXPECT_THAT(Serialization::ExportModel(model, kOM, &buffer), Fails(kLiteParamInvalid));
  EXPECT_THAT(Serialization::ExportModel(model, kMindIR, &buffer, kUnknownQuantType), Fails(kLiteParamInvalid));
  EXPECT_THAT(Serialization::ExportModel(model, kMindIR, nullptr), Fails(kLiteNullptr));
  EXPECT_FALSE(Serialization::ExportModel(Model(), kMindIR, &buffer));
  EXPECT_THAT(Serialization::ExportModel(model, kMindIR, "/no such folder/x"),
              Fails(kLiteError, "/no such folder/x.ms"));
  EXPECT_EQ(buffer.DataSize(), 0);
}

const Key kKey("0123456789abcdef", 16);

std::string encrypted(const std::string& mode) {
  Buffer buffer;
  EXPECT_EQ(Convert(built(dense_model()), {.key = kKey, .mode = mode}, &buffer), kSuccess);
  return bytes_of(buffer);
}

TEST(Encryption, EveryWayInTakesAKey) {
  for (const std::string mode : {"AES-GCM", "AES-CBC"}) {
    const std::string content = encrypted(mode);
    const TemporaryFile file(content);
    std::array<Model, 2> models;
    ASSERT_EQ(models[0].Build(content.data(), content.size(), kMindIR, cpu_context(), kKey, mode, ""), kSuccess);
    ASSERT_EQ(models[1].Build(file.path(), kMindIR, cpu_context(), kKey, mode, ""), kSuccess);
    for (Model& model : models) EXPECT_THAT(run(model, {1, 2, 3}), ElementsAre(5.5, 7));
    std::array<Graph, 2> graphs;
    ASSERT_EQ(Serialization::Load(content.data(), content.size(), kMindIR, &graphs[0], kKey, mode), kSuccess);
    ASSERT_EQ(Serialization::Load(file.path(), kMindIR, &graphs[1], kKey, mode), kSuccess);
    for (const Graph& graph : graphs) EXPECT_THAT(result_of(graph), ElementsAre(5.5, 7));

    for (const Key& wrong : {Key(), Key("0123456789abcdeF", 16), Key("short", 5)}) {
      EXPECT_FALSE(Serialization::Load(file.path(), kMindIR, graphs.data(), wrong, mode));
    }
    EXPECT_THAT(Model().Build(file.path(), kMindIR, cpu_context(), kKey, mode, "/missing/libcrypto.so"),
                Fails(kLiteError, "/missing/libcrypto.so"));
  }
}

TEST(Encryption, AnyChangedOrMissingByteIsAnErrorUnderGcm) {
  const std::string good = encrypted("AES-GCM");
  Graph graph;
  for (size_t i = 0; i < good.size(); ++i) {
    std::string changed = good;
    changed[i] ^= 1;
    EXPECT_FALSE(Serialization::Load(changed.data(), changed.size(), kMindIR, &graph, kKey)) << i;
    EXPECT_FALSE(Serialization::Load(good.data(), i, kMindIR, &graph, kKey)) << i;
  }
}

TEST(GraphCell, TakesAGraphInAnyForm) {
  const std::string file = dense_model();
  const auto graph = std::make_shared<Graph>();
  ASSERT_EQ(Serialization::Load(file.data(), file.size(), kMindIR, graph.get()), kSuccess);
  EXPECT_EQ(GraphCell(graph).GetGraph(), graph);
  EXPECT_EQ(GraphCell(Graph(*graph)).GetInputs().at(0).Name(), "x");
  const std::shared_ptr<Graph::GraphData> none;
  for (const Graph& empty : {Graph(nullptr), Graph(none), Graph(std::shared_ptr<Graph::GraphData>())})
    EXPECT_TRUE(empty == nullptr);
}

}  // namespace
}  // namespace sporeling::test
