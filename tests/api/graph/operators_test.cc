#include <filesystem>
#include <fstream>

#include "api/graph/fixture.h"

extern "C" {

/// (x + y, x - y), of float32.
__attribute__((visibility("default"))) int SumAndDifference(int count, void** data, int* ranks, int64_t** shapes,
                                                            const char** types, void* /*stream*/, void* /*extra*/) {
  if (count != 4 || ranks[0] != 1 || std::string(types[0]) != "float32") return 7;
  const auto at = [&](int tensor, int64_t i) -> float& { return static_cast<float*>(data[tensor])[i]; };
  for (int64_t i = 0; i < shapes[3][0]; ++i) at(2, i) = at(0, i) + at(1, i), at(3, i) = at(0, i) - at(1, i);
  return 0;
}
}

namespace sporeling::test {
namespace {

TEST_F(GraphApi, NodesTellTheirInputsNamesAndOutputs) {
  NodeHandle x = MSNewPlaceholder(m, g, MS_INT32, nullptr, 0);
  NodeHandle two = MSNewConstantScalarInt32(m, 2);
  NodeHandle sum = op("Add", {x, two});
  Handles found(2);
  EXPECT_EQ(MSOpGetInputsNum(m, sum, &status), 2);
  EXPECT_EQ(MSOpGetInput(m, sum, 1), two);
  EXPECT_EQ(MSOpGetInput(m, sum, 2), nullptr);
  EXPECT_EQ(MSOpGetInputs(m, sum, found.data(), 1), RET_ERROR);
  ASSERT_EQ(MSOpGetInputs(m, sum, found.data(), 2), RET_OK);
  EXPECT_THAT(found, ElementsAre(x, two));
  EXPECT_EQ(MSOpGetSpecOutput(m, g, sum, 0), sum);
  EXPECT_EQ(MSOpGetSpecOutput(m, g, sum, 1), nullptr);
  std::array<char, 6> name{};
  ASSERT_EQ(MSOpSetName(m, sum, "total"), RET_OK);
  ASSERT_EQ(MSNodeGetName(m, sum, name.data(), name.size()), RET_OK);
  EXPECT_STREQ(name.data(), "total");

  EXPECT_EQ(MSFuncGraphGetOutput(m, g, 0), nullptr);
  EXPECT_EQ(MSFuncGraphCompile(m, g, nullptr, 0), RET_ERROR);
  const Handles outputs = {sum, MSOpGetSpecOutput(m, g, MSPackNodesTuple(m, g, found.data(), 2), 1)};
  ASSERT_EQ(MSFuncGraphSetOutputs(m, g, outputs.data(), 2, false), RET_OK);
  EXPECT_EQ(MSFuncGraphGetOutputNum(m, g, &status), 2);
  EXPECT_EQ(MSFuncGraphGetOutput(m, g, 1), outputs[1]);
  ASSERT_EQ(MSFuncGraphGetOutputs(m, g, found.data(), 2), RET_OK);
  EXPECT_EQ(found, outputs);
  EXPECT_EQ(MSFuncGraphGetInputNum(m, g, &status), 1);
  EXPECT_EQ(MSFuncGraphGetInput(m, g, 0), x);
  ASSERT_EQ(MSFuncGraphGetInputs(m, g, found.data(), 1), RET_OK);
  EXPECT_EQ(found[0], x);

  OptPassID pass = MS_AUTO_MONAD_ELIM_PASS;
  ASSERT_EQ(MSFuncGraphCompile(m, g, &pass, 1), RET_OK) << SporelingLastError();
  int32_t forty = 40;
  const int64_t one = 1;
  const Handles given = {MSNewTensor(m, &forty, MS_INT32, &one, 1, 4)};
  const Handles results = run(g, given, 2);
  EXPECT_THAT(values<int32_t>(results[0]), ElementsAre(42));
  EXPECT_THAT(values<int32_t>(results[1]), ElementsAre(2));
  EXPECT_THAT(run(g, given, 1), ElementsAre(nullptr));
  EXPECT_THAT(run(g, {}, 2), ElementsAre(nullptr, nullptr));
  run(g, {tensor({}, {1})}, 2);
  EXPECT_THAT(SporelingLastError(), HasSubstr("is int32[], but got float32[]"));
}

TEST_F(GraphApi, ASmallNetworkRunsAtAnyBatch) {
  NodeHandle x = input({-1, 1, 3, 3});
  NodeHandle conv = op("Conv2D", {x, constant({1, 1, 2, 2}, {1, 0, 0, -2})},
                       {{"kernel_size", integers({2, 2})},
                        {"stride", integers({1, 1, 1, 1})},
                        {"dilation", integers({1, 1, 1, 1})},
                        {"pad_mode", MSNewValueInt64(m, VALID)},
                        {"out_channel", MSNewValueInt64(m, 1)},
                        {"format", MSNewValueInt64(m, NCHW)}});
  EXPECT_THAT(shape_of(conv), ElementsAre(-1, 1, 2, 2));
  NodeHandle one = constant({1}, {1});
  NodeHandle normal = op("BatchNorm", {conv, constant({1}, {-2}), one, one, constant({1}, {4})},
                         {{"epsilon", MSNewValueFloat32(m, 0)}});
  NodeHandle pool = op("MaxPool", {op("ReLU", {MSOpGetSpecOutput(m, g, normal, 0)})},
                       {{"kernel_size", integers({1, 1, 2, 2})}, {"strides", integers({1, 1, 1, 1})}});
  ASSERT_EQ(MSOpSetAttrString(m, pool, "pad_mode", "VALID"), RET_OK);
  NodeHandle y =
      op("MatMul",
         {op("Reshape", {pool, MSNewConstantTupleInt64(m, Extents{-1, 1}.data(), 2)}), constant({2, 1}, {1, 10})},
         {{"transpose_b", MSNewValueBool(m, true)}});

  // The convolution gives -9, -10, -12 and -13, and the normalisation 2 minus those.
  Floats image = {1, 2, 3, 4, 5, 6, 7, 8, 9};
  EXPECT_THAT(values(result(y, {tensor({1, 1, 3, 3}, image)})), ElementsAre(15, 150));
  image.resize(18);
  EXPECT_THAT(values(run(g, {tensor({2, 1, 3, 3}, image)})[0]), ElementsAre(15, 150, 2, 20));
  run(g, {tensor({1, 2, 3, 3}, image)});
  EXPECT_THAT(SporelingLastError(), HasSubstr("float32[?, 1, 3, 3]"));
}

TEST_F(GraphApi, OperatorsWithSeveralResultsGiveTuples) {
  NodeHandle x = input({2, 2});
  const Handles given = {tensor({2, 2}, {1, 4, 3, 2})};
  const auto item = [&](NodeHandle tuple, size_t index) {
    return result(MSOpGetSpecOutput(m, g, tuple, index), given);
  };
  NodeHandle split = op("Split", {x}, {{"axis", MSNewValueInt64(m, 1)}, {"output_num", MSNewValueInt64(m, 2)}});
  EXPECT_THAT(shape_of(split, 1), ElementsAre(2, 1));
  EXPECT_THAT(values(item(split, 1)), ElementsAre(4, 2));
  EXPECT_THAT(values(result(op("Concat", {split}), given)), ElementsAre(1, 3, 4, 2));
  EXPECT_THAT(values(item(op("Unstack", {x}), 1)), ElementsAre(3, 2));
  EXPECT_THAT(values(item(op("SplitWithSize",
                             {x, MSNewConstantTupleInt64(m, Extents{1, 1}.data(), 2), MSNewConstantScalarInt64(m, 0)}),
                          0)),
              ElementsAre(1, 4));
  EXPECT_THAT(values<int32_t>(item(op("TopK", {x, MSNewConstantScalarInt64(m, 1)}), 1)), ElementsAre(1, 0));
  NodeHandle largest = op("ArgMaxWithValue", {x}, {{"axis", MSNewValueInt64(m, 0)}});
  EXPECT_THAT(values<int64_t>(item(largest, 0)), ElementsAre(1, 0));
  EXPECT_THAT(values(item(largest, 1)), ElementsAre(3, 4));
  NodeHandle shape = op("Shape", {op("Reshape", {x, MSNewConstantTupleInt64(m, Extents{4}.data(), 1)})});
  EXPECT_THAT(shape_of(op("Reshape", {x, shape})), ElementsAre(4));
  EXPECT_THAT(values<int8_t>(result(op("Ones", {shape, MSNewConstantType(m, MS_INT8)}), given)),
              ElementsAre(1, 1, 1, 1));
}

TEST_F(GraphApi, HalvesStayHalves) {
  NodeHandle x = MSNewPlaceholder(m, g, MS_FLOAT16, nullptr, 0);
  float three = 3;
  TensorHandle y =
      result(op("Neg", {op("Mul", {x, x})}), {MSNewTensorWithSrcType(m, &three, nullptr, 0, MS_FLOAT16, MS_FLOAT32)});
  EXPECT_THAT(values<uint16_t>(y), ElementsAre(0xC880));
}

TEST_F(GraphApi, OperatorsHaveMindSporesDefaultsAndShorthands) {
  NodeHandle x = input({1, 1, 1, 2});
  const Handles given = {tensor({1, 1, 1, 2}, {3, 3})};
  EXPECT_THAT(values(result(op("Softmax", {x}), given)), ElementsAre(0.5, 0.5));
  EXPECT_THAT(values(result(op("Tril", {x}), given)), ElementsAre(3, 0));
  const Attributes padded = {{"pad", MSNewValueInt64(m, 1)}, {"pad_mode", MSNewValueInt64(m, PAD)}};
  EXPECT_THAT(shape_of(op("Conv2D", {x, constant({1, 1, 1, 1}, {1})}, padded)), ElementsAre(1, 1, 3, 4));
  EXPECT_THAT(values(result(op("Div", {MSNewConstantScalarInt32(m, 1), MSNewConstantScalarInt32(m, 2)}), given)),
              ElementsAre(0.5));
  EXPECT_THAT(values(result(op("Add", {op("Cast", {x, MSNewConstantType(m, MS_FLOAT16)}), x}), given)),
              ElementsAre(6, 6));
}

TEST_F(GraphApi, WithoutInferenceAFaultWaitsForCompiling) {
  NodeHandle x = input({2});
  EXPECT_TRUE(MSGetInfer(m));
  EXPECT_EQ(op("Frobnicate", {x}), nullptr);
  EXPECT_THAT(SporelingLastError(), testing::AllOf(HasSubstr("Frobnicate"), HasSubstr("not supported")));
  EXPECT_EQ(op("Add", {x, input({3})}), nullptr);
  MSSetInfer(m, false);
  EXPECT_FALSE(MSGetInfer(m));
  NodeHandle bad = op("Add", {x, input({3})});
  ASSERT_TRUE(MSOpSetName(m, bad, "misfit") == RET_OK && MSFuncGraphSetOutput(m, g, bad, true) == RET_OK);
  EXPECT_EQ(MSFuncGraphCompile(m, g, nullptr, 0), RET_ERROR);
  EXPECT_THAT(SporelingLastError(), HasSubstr("'misfit' (Add)"));
}

TEST_F(GraphApi, AbstractsDeclareResults) {
  MSSetInfer(m, false);
  NodeHandle x = input({});
  const Extents open = {-1, 2};
  ASSERT_EQ(MSSetAbstract(m, x, MS_FLOAT32, open.data(), 2), RET_OK);
  NodeHandle negated = op("Neg", {x});
  ASSERT_EQ(MSAssignAbstract(m, negated, x), RET_OK);
  EXPECT_EQ(shape_of(negated), open);
  NodeHandle rows = op("Unstack", {negated});
  std::array shapes = {&open[1], &open[1]};
  ASSERT_EQ(MSSetMultiAbstract(m, rows, MS_INT32, shapes.data(), std::vector<size_t>{1, 1}.data(), 2), RET_OK);
  EXPECT_THAT(values<int32_t>(result(MSOpGetSpecOutput(m, g, rows, 1), {tensor({2, 2}, {1, 2, 3, 4})})),
              ElementsAre(-3, -4));
  EXPECT_EQ(MSAssignAbstract(m, x, rows), RET_ERROR);
  EXPECT_EQ(MSAssignAbstract(m, number(1), x), RET_ERROR);
}

TEST_F(GraphApi, ReplacingANodeKeepsItForItsReplacement) {
  NodeHandle x = input({1});
  NodeHandle inner = op("Neg", {x});
  const Handles given = {tensor({1}, {3})};
  EXPECT_THAT(values(result(op("Add", {inner, number(1)}), given)), ElementsAre(-2));
  ASSERT_EQ(MSFuncGraphReplace(m, g, inner, op("Square", {inner})), RET_OK);
  EXPECT_THAT(values(run(g, given)[0]), ElementsAre(10));
  EXPECT_EQ(MSFuncGraphReplace(m, g, op("Abs", {x}), x), RET_ERROR);
}

TEST_F(GraphApi, ALongChainNeedsNoDeepStack) {
  NodeHandle last = input({});
  NodeHandle one = number(1);
  for (int i = 0; i < 20000; ++i) last = op("Add", {last, one});
  EXPECT_THAT(values(result(last, {MSNewValueFloat32(m, 1)})), ElementsAre(20001));
}

TEST_F(GraphApi, AnOperatorRunsAtOnce) {
  MSSetEagerMode(true);
  const Handles inputs = {tensor({2, 2}, {1, 2, 3, 4}), tensor({1, 2}, {1, -1})};
  Handles outputs(2);
  ASSERT_EQ(MSRunOp(m, "Mul", inputs.data(), 2, outputs.data(), 1), RET_OK) << SporelingLastError();
  EXPECT_THAT(values(outputs[0]), ElementsAre(1, -2, 3, -4));
  EXPECT_EQ(MSRunOp(m, "Mul", inputs.data(), 2, outputs.data(), 2), RET_ERROR);
  EXPECT_EQ(MSRunOp(m, "MatMul", inputs.data(), 2, outputs.data(), 1), RET_ERROR);
  ASSERT_EQ(MSRunOp(m, "Unstack", inputs.data(), 1, outputs.data(), 2), RET_OK);
  EXPECT_THAT(values(outputs[1]), ElementsAre(3, 4));
  ASSERT_EQ(
      MSRunOp(m, "Softmax", Handles{tensor({1, 2}, {5, 7}), MSNewTensorScalarInt32(m, 0)}.data(), 2, outputs.data(), 1),
      RET_OK);
  EXPECT_THAT(values(outputs[0]), ElementsAre(1, 1));

  const char* name = "transpose_b";
  ValueHandle yes = MSNewValueBool(m, true);
  Extents shape = {2, 1};
  int64_t* extents = shape.data();
  size_t rank = 2;
  DataTypeC type = MS_INT32;
  const DynamicOpInfo info = {&name, &yes, 1, &extents, &rank, &type};
  ASSERT_EQ(MSRunOpWithInfo(m, "MatMul", inputs.data(), 2, outputs.data(), 1, info), RET_OK);
  EXPECT_THAT(values<int32_t>(outputs[0]), ElementsAre(-1, -1));
  shape[0] = 3;
  EXPECT_EQ(MSRunOpWithInfo(m, "MatMul", inputs.data(), 2, outputs.data(), 1, info), RET_ERROR);
  MSSetEagerMode(false);
}

TEST_F(GraphApi, ACustomOperatorComesFromALibrary) {
  const Handles inputs = {input({-1}), constant({2}, {10, 20})};
  CustomOpInfo info = {
      .func_name = ":SumAndDifference", .func_type = "aot", .target = "CPU", .input_num = 2, .output_num = 2};
  const auto failure = [&] {
    return MSNewCustomOp(m, g, inputs.data(), 2, info) == nullptr ? SporelingLastError() : "";
  };
  EXPECT_THAT(failure(), HasSubstr("types and the shapes"));
  info.dtype_infer_func = [](const DataTypeC* given, size_t, DataTypeC* made, size_t) -> STATUS {
    return made[0] = made[1] = given[0], RET_OK;
  };
  info.shape_infer_func = [](int64_t** given, const size_t* ranks, size_t, int64_t** made, size_t* made_ranks,
                             size_t count) -> STATUS {
    for (size_t i = 0; i < count; ++i) std::copy_n(given[0], made_ranks[i] = ranks[0], made[i]);
    return RET_OK;
  };
  NodeHandle both = MSNewCustomOp(m, g, inputs.data(), 2, info);
  const Handles given = {tensor({2}, {1, 2})};
  EXPECT_THAT(values(result(op("Mul", {MSOpGetSpecOutput(m, g, both, 0), MSOpGetSpecOutput(m, g, both, 1)}), given)),
              ElementsAre(-99, -396));

  int64_t extent = 1;
  std::array shapes = {&extent, &extent};
  std::array<size_t, 2> ranks = {1, 1};
  std::array types = {MS_FLOAT32, MS_FLOAT32};
  info.output_shapes = shapes.data(), info.output_dims = ranks.data(), info.output_dtypes = types.data();
  NodeHandle fixed = MSNewCustomOp(m, g, Handles{inputs[1], inputs[1]}.data(), 2, info);
  EXPECT_THAT(shape_of(fixed, 1), ElementsAre(1));
  EXPECT_THAT(values(result(MSOpGetSpecOutput(m, g, fixed, 0), given)), ElementsAre(20));
  ASSERT_EQ(MSFuncGraphSetOutput(m, g, MSNewCustomOp(m, g, Handles{number(1), number(1)}.data(), 2, info), false),
            RET_OK);
  run(g, given, 2);
  EXPECT_THAT(SporelingLastError(), HasSubstr("has returned 7"));

  info.func_name = ":Missing";
  EXPECT_THAT(failure(), HasSubstr("no function ':Missing'"));
  info.func_name = "missing.so:Function";
  EXPECT_THAT(failure(), HasSubstr("cannot load 'missing.so'"));
  info.func_type = "pyfunc";
  EXPECT_THAT(failure(), HasSubstr("pyfunc"));
}

TEST_F(GraphApi, AFileLoadsAsAGraphThatCanBeBuiltOn) {
  const std::string path = testing::TempDir() + "graph-api.onnx";
  std::ofstream(path, std::ios::binary) << sum_and_difference_model(2);
  GraphHandle loaded = MSFuncGraphLoad(m, path.c_str());
  std::remove(path.c_str());
  EXPECT_EQ(MSFuncGraphGetInputNum(m, loaded, &status), 2);
  EXPECT_EQ(MSFuncGraphGetOutputNum(m, loaded, &status), 2);
  EXPECT_THAT(values(run(loaded, {tensor({2}, {5, 6}), tensor({2}, {1, 2})}, 2)[1]), ElementsAre(4, 4));
  NodeHandle call = MSNewFuncCallNode(m, g, loaded, Handles{input({2}), constant({2}, {1, 1})}.data(), 2);
  EXPECT_THAT(values(result(op("Neg", {MSOpGetSpecOutput(m, g, call, 0)}), {tensor({2}, {5, 6})})),
              ElementsAre(-6, -7));
  EXPECT_EQ(MSFuncGraphLoad(m, path.c_str()), nullptr);
  EXPECT_THAT(SporelingLastError(), HasSubstr(path));
}

TEST_F(GraphApi, TheProcessHasSettings) {
  std::array<char, 8> text{};
  EXPECT_EQ(MSSetBackendPolicy("fast"), RET_ERROR);
  EXPECT_EQ(MSSetBackendPolicy(nullptr), RET_NULL_PTR);
  ASSERT_TRUE(MSSetBackendPolicy("vm") == RET_OK && MSGetBackendPolicy(text.data(), 3) == RET_OK);
  EXPECT_STREQ(text.data(), "vm");
  EXPECT_EQ(MSGetBackendPolicy(nullptr, 3), RET_NULL_PTR);

  ASSERT_EQ(MSFuncGraphSetOutput(m, g, op("Neg", {input({2})}), false), RET_OK);
  MSSetDeviceTarget("Ascend");
  MSSetDeviceTarget(nullptr);
  EXPECT_EQ(MSGetDeviceTarget(text.data(), 6), RET_ERROR);
  ASSERT_EQ(MSGetDeviceTarget(text.data(), 7), RET_OK);
  EXPECT_STREQ(text.data(), "Ascend");
  EXPECT_EQ(MSFuncGraphCompile(m, g, nullptr, 0), RET_ERROR);
  EXPECT_THAT(SporelingLastError(), HasSubstr("Ascend"));
  MSSetDeviceTarget("CPU");
  MSSetDeviceId(1);

  const std::string folder = testing::TempDir() + "graph-api-listings";
  MSSetIRGraphsSavePath(folder.c_str());
  MSSetIRGraphsSaveMode(1);
  EXPECT_EQ(MSFuncGraphCompile(m, g, nullptr, 0), RET_OK);
  MSSetIRGraphsSaveMode(0);
  std::string line;
  std::getline(std::ifstream(folder + "/graph_1.ir"), line);
  EXPECT_EQ(line, "%0 = input : float32[2]");
  std::filesystem::remove_all(folder);
}

}  // namespace
}  // namespace sporeling::test
