#include <fstream>

#include "api/graph/fixture.h"
#include "include/c_api/tensor_c.h"

namespace sporeling::test {
namespace {

TEST_F(GraphApi, ATensorIsACopyThatCanBeRelabelled) {
  TensorHandle t = tensor({2, 2}, {1, 2, 3, 4});
  EXPECT_EQ(MSTensorGetElementNum(m, t, &status), 4);
  EXPECT_EQ(MSTensorGetDimension(m, t, &status), 2);
  EXPECT_EQ(MSTensorGetDataType(m, t, &status), MS_FLOAT32);
  EXPECT_EQ(status, RET_OK);
  Extents shape = {5, 1, 1};
  ASSERT_EQ(MSTensorSetShape(m, t, shape.data(), 2), RET_OK);
  EXPECT_THAT(values(t), ElementsAre(1, 2, 3, 4, 0));
  shape = {7, 7, 7};
  EXPECT_EQ(MSTensorGetShape(m, t, shape.data(), 1), RET_ERROR);
  ASSERT_EQ(MSTensorGetShape(m, t, shape.data(), 3), RET_OK);
  EXPECT_THAT(shape, ElementsAre(5, 1, 7));
  ASSERT_EQ(MSTensorSetDataType(m, t, MS_INT32), RET_OK);
  EXPECT_EQ(values<int32_t>(t)[0], 0x3F800000);
  EXPECT_EQ(MSTensorSetDataType(m, t, MS_COMPLEX64), RET_ERROR);

  Floats source = {1.75, -2};
  shape = {2};
  EXPECT_THAT(values<int64_t>(MSNewTensorWithSrcType(m, source.data(), shape.data(), 1, MS_INT64, MS_FLOAT32)),
              ElementsAre(1, -2));
  EXPECT_THAT(values(MSNewTensorScalarFloat32(m, 2.5)), ElementsAre(2.5));
  EXPECT_THAT(values<int32_t>(MSNewTensorScalarInt32(m, -3)), ElementsAre(-3));
  EXPECT_EQ(MSNewTensor(m, nullptr, MS_FLOAT32, shape.data(), 1, 8), nullptr);
  EXPECT_EQ(MSNewTensorWithSrcType(m, source.data(), nullptr, 1, MS_INT64, MS_FLOAT32), nullptr);
  EXPECT_EQ(tensor({3}, source), nullptr);
  EXPECT_THAT(SporelingLastError(), HasSubstr("takes 12 bytes, but got 8"));
  EXPECT_EQ(tensor({-1}, source), nullptr);
}

TEST_F(GraphApi, BothKindsOfTensorLiveInOneProgram) {
  const int64_t extent = 3;
  MSTensorHandle lite = MSTensorCreate("t", kMSDataTypeNumberTypeInt8, &extent, 1, nullptr, 0);
  EXPECT_EQ(MSTensorGetDataSize(lite), 3);
  EXPECT_EQ(MSTensorGetDataSize(m, tensor({1}, {1}), &status), 4);
  EXPECT_EQ(MSTensorGetData(m, lite), nullptr);
  MSTensorDestroy(&lite);
}

class NumberText : public GraphApi {
 protected:
  TensorHandle read(const std::string& text, DataTypeC type = MS_FLOAT32, int64_t count = 3) {
    const std::string path =
        testing::TempDir() + testing::UnitTest::GetInstance()->current_test_info()->name() + ".txt";
    std::ofstream(path, std::ios::binary) << text;
    TensorHandle made = MSNewTensorFromFile(m, type, &count, 1, path.c_str());
    std::remove(path.c_str());
    return made;
  }

  std::string failure(const std::string& text, DataTypeC type = MS_FLOAT32, int64_t count = 3) {
    return read(text, type, count) == nullptr ? SporelingLastError() : "";
  }
};

TEST_F(NumberText, IsReadAsPeopleSaveIt) {
  using namespace std::string_literals;
  for (const std::string& text : {"1 -2 3"s, "1\t-2\r\n3\r\n\r\n"s, "\xEF\xBB\xBF  +1.0\r-2.\r0.3E1 "s,
                                  "# saved\n1.000e+00\n-2.000e+00\n3.000e+00\n"s,
                                  "\xFF\xFE"s
                                  "1\0 \0-\0002\0\n\0003\0"s}) {
    EXPECT_THAT(values(read(text)), ElementsAre(1, -2, 3)) << text;
    EXPECT_THAT(values<int8_t>(read(text, MS_INT8)), ElementsAre(1, -2, 3)) << text;
  }
  EXPECT_THAT(values(read("nan -inf 1e-60")), ElementsAre(testing::IsNan(), -INFINITY, 0));
  EXPECT_THAT(values<uint64_t>(read("18446744073709551615 9007199254740993 0", MS_UINT64)),
              ElementsAre(UINT64_MAX, 9007199254740993U, 0));
  EXPECT_THAT(values<uint8_t>(read("True 0 false", MS_BOOL)), ElementsAre(1, 0, 0));
}

TEST_F(NumberText, SaysWhatIsWrongWithIt) {
  EXPECT_THAT(failure("1 2\n3,5"), testing::AllOf(HasSubstr("line 2"), HasSubstr("'3,5'"), HasSubstr("point")));
  EXPECT_THAT(failure("1 2"), HasSubstr("has 2 numbers, but a float32[3] tensor takes 3"));
  EXPECT_THAT(failure("1 2 3 4"), HasSubstr("has 4 numbers"));
  EXPECT_THAT(failure("1", MS_FLOAT32, int64_t{1} << 40), HasSubstr("has 1 numbers"));
  EXPECT_THAT(failure("1 2 1e39"), HasSubstr("'1e39', which is no float32"));
  EXPECT_THAT(failure("1 2 3x"), HasSubstr("'3x'"));
  for (const char* text : {"1 2 256", "1 2 -1", "1 2 0.5", "1 2 nan"})
    EXPECT_THAT(failure(text, MS_UINT8), HasSubstr("no uint8"));
  EXPECT_THAT(failure("1 2 -1", MS_UINT64), HasSubstr("no uint64"));
  EXPECT_THAT(failure("1 2 9223372036854775808", MS_INT64), HasSubstr("no int64"));
  EXPECT_THAT(failure("1 0 2", MS_BOOL), HasSubstr("no bool"));
  EXPECT_EQ(MSNewTensorFromFile(m, MS_FLOAT32, nullptr, 0, "missing.txt"), nullptr);
  EXPECT_THAT(SporelingLastError(), HasSubstr("missing.txt"));
}

TEST_F(GraphApi, ConstantsGiveBackWhatTheyWereGiven) {
  EXPECT_EQ(MSConstantScalarGetValueFloat32(m, number(1.5), &status), 1.5);
  EXPECT_TRUE(MSConstantScalarGetValueBool(m, MSNewConstantScalarBool(m, true), &status));
  EXPECT_EQ(MSConstantScalarGetValueInt32(m, MSNewConstantScalarInt32(m, -4), &status), -4);
  EXPECT_EQ(MSConstantScalarGetValueInt64(m, MSNewConstantScalarInt64(m, INT64_MAX), &status), INT64_MAX);
  EXPECT_EQ(MSConstantTypeGetValue(m, MSNewConstantType(m, MS_INT8), &status), MS_INT8);
  Extents list = {6, 7};
  NodeHandle tuple = MSNewConstantTupleInt64(m, list.data(), 2);
  const int64_t two = 2;
  NodeHandle array = MSNewConstantArray(m, list.data(), MS_INT64, &two, 1, 16);
  list = {0, 0};
  EXPECT_EQ(MSConstantTupleGetSize(m, tuple, &status), 2);
  EXPECT_EQ(MSConstantArrayGetDataSize(m, array, &status), 16);
  EXPECT_EQ(status, RET_OK);
  EXPECT_EQ(static_cast<int64_t*>(MSConstantArrayGetData(m, array))[1], 7);
  EXPECT_EQ(MSConstantTupleGetValueInt64(m, tuple, list.data(), 1), RET_ERROR);
  ASSERT_EQ(MSConstantTupleGetValueInt64(m, tuple, list.data(), 2), RET_OK);
  EXPECT_THAT(list, ElementsAre(6, 7));
  std::array<char, 5> text{};
  EXPECT_EQ(MSConstantStringGetValue(m, MSNewConstantString(m, "spore"), text.data(), 5), RET_ERROR);
  ASSERT_EQ(MSConstantStringGetValue(m, MSNewConstantString(m, "moss"), text.data(), 5), RET_OK);
  EXPECT_STREQ(text.data(), "moss");

  EXPECT_EQ(MSConstantScalarGetValueInt32(m, number(1), &status), 0);
  EXPECT_EQ(status, RET_ERROR);
  EXPECT_EQ(MSConstantTypeGetValue(m, tuple, &status), MS_INVALID_TYPE);
  EXPECT_EQ(MSConstantArrayGetData(m, tuple), nullptr);
  EXPECT_EQ(MSVariableArrayGetData(m, array), nullptr);
}

TEST_F(GraphApi, VariablesSupplyWhatTheirDataAreAtEachRun) {
  Floats first = {1, 2};
  const int64_t two = 2;
  NodeHandle a = MSNewVariableArray(m, g, first.data(), MS_FLOAT32, &two, 1, 8);
  TensorHandle shared = tensor({2}, {10, 20});
  NodeHandle b = MSNewVariableFromTensor(m, g, shared);
  NodeHandle count = op("Cast", {MSNewVariableScalarInt32(m, g, 100), MSNewConstantType(m, MS_FLOAT32)});
  NodeHandle sum = op(
      "AddN",
      {MSPackNodesTuple(
          m, g, Handles{op("Mul", {a, MSNewVariableScalarFloat32(m, g, 2)}), b, op("Add", {input({2}), count})}.data(),
          3)});
  const Handles x = {tensor({2}, {0, 0})};
  EXPECT_THAT(values(result(sum, x)), ElementsAre(112, 124));
  EXPECT_EQ(MSVariableArrayGetDataSize(m, a, &status), 8);
  auto* data = static_cast<float*>(MSVariableArrayGetData(m, a));
  static_cast<float*>(MSTensorGetData(m, shared))[1] = 0;
  for (const float value : {5.0F, 6.0F}) {
    data[0] = value;
    EXPECT_THAT(values(run(g, x)[0]), ElementsAre(110 + 2 * value, 104));
  }
}

TEST_F(GraphApi, AttributesHaveAnyNameUnderEitherSpelling) {
  std::array<const char*, 2> words = {"a", "b"};
  Extents list = {2, 3};
  std::array types = {MS_INT8, MS_BOOL};
  NodeHandle node = op("Neg", {input({1})},
                       {{"a", MSNewValueInt64(m, 1)},
                        {"b", MSNewAttrInt64(m, 2)},
                        {"c", MSNewAttrArray(m, list.data(), 2, MS_INT64)},
                        {"d", MSNewValueFloat32(m, 1)},
                        {"e", MSNewAttrFloat32(m, 1)},
                        {"f", MSNewValueBool(m, true)},
                        {"g", MSNewAttrBool(m, true)},
                        {"h", MSNewValueStrings(m, words.data(), 2)},
                        {"i", MSNewAttrStrings(m, words.data(), 2)},
                        {"j", MSNewValueType(m, MS_INT8)}});
  ASSERT_NE(node, nullptr) << SporelingLastError();
  EXPECT_EQ(MSOpGetAttrScalarInt64(m, node, "a", &status), 1);
  EXPECT_EQ(MSOpGetScalarAttrInt64(m, node, "b", &status), 2);
  const auto read_back = [&](STATUS set) { return set == RET_OK ? MSOpGetAttrScalarInt64(m, node, "a", &status) : -1; };
  EXPECT_EQ(read_back(MSOpSetAttrScalarInt64(m, node, "a", INT64_MAX)), INT64_MAX);
  EXPECT_EQ(read_back(MSOpSetScalarAttrInt64(m, node, "a", 4)), 4);
  EXPECT_EQ(read_back(MSOpSetAttrScalarInt32(m, node, "a", 5)), 5);
  EXPECT_EQ(read_back(MSOpSetScalarAttrInt32(m, node, "a", 6)), 6);
  EXPECT_EQ(read_back(MSOpSetAttrStringArray(m, node, "a", words.data(), 2)), 0);
  EXPECT_EQ(status, RET_ERROR);

  const auto list_after = [&](STATUS set) {
    return set == RET_OK && MSOpGetAttrArrayInt64(m, node, "c", list.data(), 2) == RET_OK ? list : Extents();
  };
  std::array<int32_t, 2> narrow = {8, 9};
  EXPECT_THAT(list_after(RET_OK), ElementsAre(2, 3));
  EXPECT_THAT(list_after(MSOpSetAttrArray(m, node, "c", narrow.data(), 2, MS_INT32)), ElementsAre(8, 9));
  EXPECT_THAT(list_after(MSOpSetAttrTypeArray(m, node, "c", types.data(), 2)), ElementsAre(MS_INT8, MS_BOOL));
  EXPECT_EQ(MSOpGetAttrArrayInt64(m, node, "absent", list.data(), 2), RET_ERROR);
  EXPECT_EQ(MSOpSetAttrScalarBool(m, number(1), "a", true), RET_ERROR);
}

TEST_F(GraphApi, AnAttributeThatIsSetLaterTakesEffect) {
  NodeHandle x = input({1, 2});
  const Handles given = {tensor({1, 2}, {-1, 3})};
  NodeHandle leaky = op("LeakyReLUExt", {x});
  ASSERT_EQ(MSOpSetAttrScalarFloat32(m, leaky, "negative_slope", 0.5), RET_OK);
  EXPECT_THAT(values(result(leaky, given)), ElementsAre(-0.5, 3));
  ASSERT_EQ(MSOpSetScalarAttrFloat32(m, leaky, "negative_slope", 2), RET_OK);
  EXPECT_THAT(values(run(g, given)[0]), ElementsAre(-2, 3));

  NodeHandle sum = op("ReduceSum", {x, MSNewConstantScalarInt64(m, 1)});
  ASSERT_EQ(MSOpSetAttrScalarBool(m, sum, "keep_dims", true), RET_OK);
  EXPECT_THAT(shape_of(sum), ElementsAre(1, 1));
  ASSERT_EQ(MSOpSetScalarAttrBool(m, sum, "keep_dims", false), RET_OK);
  EXPECT_THAT(shape_of(sum), ElementsAre(1));

  NodeHandle largest = op("Argmax", {x}, {{"axis", MSNewValueInt64(m, 1)}});
  EXPECT_THAT(values<int32_t>(result(largest, given)), ElementsAre(1));
  ASSERT_EQ(MSOpSetAttrType(m, largest, "output_type", MS_INT64), RET_OK);
  EXPECT_THAT(values<int64_t>(run(g, given)[0]), ElementsAre(1));
}

/// Calls it with a null manager, with null for every other handle and address, and with handles of another kind.
template <typename Result, typename... Arguments>
void expect_refusals(ResMgrHandle manager, Result (*function)(ResMgrHandle, Arguments...)) {
  const auto call = [&](ResMgrHandle owner, void* handle) {
    STATUS status = RET_OK;
    [[maybe_unused]] const auto argument = [&]<typename T>(T*) -> T {
      if constexpr (std::is_same_v<T, STATUS*>) return &status;
      if constexpr (std::is_same_v<T, Handle> || std::is_same_v<T, ConstHandle>) return handle;
      return T{};
    };
    const Result result = function(owner, argument(static_cast<Arguments*>(nullptr))...);
    if constexpr ((std::is_same_v<Arguments, STATUS*> || ...)) {
      return status;
    } else if constexpr (std::is_pointer_v<Result>) {
      return result == nullptr ? STATUS{handle == nullptr ? RET_NULL_PTR : RET_ERROR} : STATUS{RET_OK};
    } else {
      return result;
    }
  };
  EXPECT_EQ(call(nullptr, nullptr), RET_NULL_PTR);
  if constexpr (((std::is_same_v<Arguments, Handle> || std::is_same_v<Arguments, ConstHandle>) || ...)) {
    EXPECT_NE(call(manager, nullptr), RET_OK);
    EXPECT_NE(call(manager, MSNewValueBool(manager, true)), RET_OK);
  }
}

TEST_F(GraphApi, EveryFunctionRefusesNullAndStrangeHandles) {
  const auto check = [&](auto*... functions) { (expect_refusals(m, functions), ...); };
  check(MSNewTensor, MSNewTensorWithSrcType, MSNewTensorFromFile, MSNewTensorScalarFloat32, MSNewTensorScalarInt32,
        MSTensorGetDimension, SporelingGraphTensorGetData, SporelingGraphTensorGetDataSize,
        SporelingGraphTensorGetElementNum, SporelingGraphTensorGetDataType, SporelingGraphTensorGetShape,
        SporelingGraphTensorSetDataType, SporelingGraphTensorSetShape);
  check(MSNewValueInt64, MSNewValueFloat32, MSNewValueBool, MSNewValueType, MSNewValueStrings, MSNewValueArray,
        MSNewAttrInt64, MSNewAttrFloat32, MSNewAttrBool, MSNewAttrStrings, MSNewAttrArray, MSSetAbstract,
        MSSetMultiAbstract, MSAssignAbstract);
  check(MSOpSetAttrScalarFloat32, MSOpSetAttrScalarBool, MSOpSetAttrScalarInt32, MSOpSetAttrScalarInt64,
        MSOpSetAttrArray, MSOpSetAttrType, MSOpSetAttrTypeArray, MSOpSetAttrString, MSOpSetAttrStringArray,
        MSOpGetAttrScalarInt64, MSOpGetAttrArrayInt64, MSOpSetScalarAttrFloat32, MSOpSetScalarAttrBool,
        MSOpSetScalarAttrInt32, MSOpSetScalarAttrInt64, MSOpGetScalarAttrInt64);
  check(MSNewPlaceholder, MSNewVariableArray, MSNewVariableFromTensor, MSNewVariableScalarFloat32,
        MSNewVariableScalarInt32, MSVariableArrayGetData, MSVariableArrayGetDataSize, MSNewConstantArray,
        MSNewConstantFromTensor, MSNewConstantScalarFloat32, MSNewConstantScalarBool, MSNewConstantScalarInt32,
        MSNewConstantScalarInt64, MSNewConstantTupleInt64, MSNewConstantString, MSNewConstantType,
        MSConstantArrayGetData, MSConstantArrayGetDataSize, MSConstantScalarGetValueFloat32,
        MSConstantScalarGetValueBool, MSConstantScalarGetValueInt32, MSConstantScalarGetValueInt64,
        MSConstantTupleGetSize, MSConstantTupleGetValueInt64, MSConstantStringGetValue, MSConstantTypeGetValue);
  check(MSNewOp, MSNewCustomOp, MSPackNodesTuple, MSOpGetSpecOutput, MSNewFuncCallNode, MSNewSwitch, MSNewWhile,
        MSOpSetName, MSNodeGetName, MSOpGetInputsNum, MSOpGetInput, MSOpGetInputs, MSOpGetOutputShape,
        MSOpGetOutputDimension, MSRunOp, MSRunOpWithInfo);
  check(MSFuncGraphCreate, MSFuncGraphLoad, MSFuncGraphGetInputNum, MSFuncGraphGetInput, MSFuncGraphGetInputs,
        MSFuncGraphSetOutput, MSFuncGraphSetOutputs, MSFuncGraphGetOutputNum, MSFuncGraphGetOutput,
        MSFuncGraphGetOutputs, MSFuncGraphReplace, MSFuncGraphCompile, MSFuncGraphRun);
  EXPECT_EQ(MSTensorGetDimension(m, tensor({1}, {1}), nullptr), 0);
  EXPECT_EQ(MSNewConstantString(m, nullptr), nullptr);
  MSSetInfer(nullptr, true);
  EXPECT_FALSE(MSGetInfer(nullptr));
  MSResourceManagerDestroy(nullptr);
}

}  // namespace
}  // namespace sporeling::test
