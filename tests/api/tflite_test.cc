#include <flatbuffers/flatbuffers.h>

#include "api/helpers.h"

namespace sporeling::test {
namespace {

using Offset = flatbuffers::Offset<void>;

/// Writes tables by the positions of their fields in TFLite's schema.
class TfliteWriter {
 public:
  template <typename T>
  Offset list(const std::vector<T>& values) {
    return builder_.CreateVector(values).Union();
  }

  /// A scalar field of one byte is read from the low end of its four.
  Offset table(const std::map<int, Offset>& children, const std::map<int, int32_t>& scalars = {}) {
    const auto start = builder_.StartTable();
    for (const auto& [field, child] : children) builder_.AddOffset(flatbuffers::FieldIndexToOffset(field), child);
    for (const auto& [field, value] : scalars) builder_.AddElement(flatbuffers::FieldIndexToOffset(field), value, 0);
    return builder_.EndTable(start);
  }

  /// One node, whose first input is the model's and whose output is the last tensor.
  std::string model(int code, const std::vector<Offset>& tensors, const std::vector<int32_t>& inputs,
                    const Floats& constant = {}) {
    const Offset last = list<int32_t>({static_cast<int32_t>(tensors.size()) - 1});
    const Offset node = table({{1, list(inputs)}, {2, last}});
    const Offset subgraph = table({{0, list(tensors)}, {1, list<int32_t>({0})}, {2, last}, {3, list<Offset>({node})}});
    const auto* bytes = reinterpret_cast<const uint8_t*>(constant.data());
    const Offset buffer = table({{0, list(std::vector(bytes, bytes + constant.size() * sizeof(float)))}});
    builder_.Finish(table({{1, list<Offset>({table({}, {{3, code}})})},
                           {2, list<Offset>({subgraph})},
                           {4, list<Offset>({table({}), buffer})}},
                          {{0, 3}}),
                    "TFL3");
    return {reinterpret_cast<const char*>(builder_.GetBufferPointer()), builder_.GetSize()};
  }

 private:
  flatbuffers::FlatBufferBuilder builder_;
};

/// From int8 [batch, 2], with a scale of a half and a zero point of 3.
std::string dequantizing_model() {
  TfliteWriter writer;
  const Offset shape = writer.list<int32_t>({1, 2});
  const Offset quantization = writer.table({{2, writer.list<float>({0.5})}, {3, writer.list<int64_t>({3})}});
  const Offset input = writer.table({{0, shape}, {4, quantization}, {7, writer.list<int32_t>({-1, 2})}}, {{1, 9}});
  return writer.model(6, {input, writer.table({{0, shape}})}, {0});
}

/// An RNN of one unit with no activation, and 2 for each weight and the bias: h = 2 x + 2 h + 2.
std::string recurrent_model() {
  TfliteWriter writer;
  const Offset shape = writer.list<int32_t>({1, 1});
  const Offset plain = writer.table({{0, shape}});
  const std::vector tensors = {plain, writer.table({{0, shape}}, {{2, 1}}), writer.table({{0, shape}}, {{5, 1}}),
                               plain};
  return writer.model(24, tensors, {0, 1, 1, 1, 2}, {2});
}

TEST(Tflite, TensorsShowTheirQuantizationLayoutAndUsualShape) {
  Model model = built(dequantizing_model());
  const MSTensor input = model.GetInputs()[0];
  EXPECT_THAT(input.Shape(), ElementsAre(1, 2));
  EXPECT_EQ(input.format(), NHWC);
  EXPECT_THAT(input.QuantParams(), ElementsAre(testing::FieldsAre(8, 0.5, 3, -65.5, 62)));
  EXPECT_THAT(model.GetOutputs()[0].QuantParams(), IsEmpty());
}

TEST(Tflite, ABufferMayLieAtAnyAddress) {
  const std::string shifted = " " + dequantizing_model();
  Model model;
  ASSERT_TRUE(model.Build(shifted.data() + 1, shifted.size() - 1, kMindIR, cpu_context()).IsOk());
  static_cast<int8_t*>(model.GetInputs()[0].MutableData())[1] = 13;
  ASSERT_TRUE(model.Predict().IsOk());
  EXPECT_THAT(values_of(model.GetOutputs()[0]), ElementsAre(-1.5, 5));
}

TEST(Tflite, StateLastsFromRunToRunAndBelongsToOneModel) {
  Model first = built(recurrent_model());
  Model second = built(recurrent_model());
  EXPECT_THAT(run(first, {1}), ElementsAre(4));
  EXPECT_THAT(run(first, {0}), ElementsAre(10));
  EXPECT_THAT(run(second, {0}), ElementsAre(2));
  EXPECT_THAT(run(first, {-1}), ElementsAre(20));
}

}  // namespace
}  // namespace sporeling::test
