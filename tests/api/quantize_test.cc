#include "include/sporeling/quantize.h"

#include <cstdlib>

#include "api/helpers.h"
#include "include/api/serialization.h"
#include "include/c_api/model_c.h"

namespace sporeling::test {
namespace {

using testing::FloatNear;
using testing::Pointwise;

std::string text_of(const Buffer& buffer) { return {static_cast<const char*>(buffer.Data()), buffer.DataSize()}; }

/// Whole numbers from 0 to 255, which bytes hold exactly.
Floats whole_rows() {
  Floats rows(2 * kRotationSize);
  for (size_t i = 0; i < rows.size(); ++i) rows[i] = static_cast<float>(i % 256);
  return rows;
}

/// What `chain_model` gives for those, as twice the identity quantizes exactly.
auto IsFourTimesTheRows() {
  Floats rows = whole_rows();
  for (float& each : rows) each *= 4;
  return Pointwise(FloatNear(1e-3F), rows);
}

TEST(QuantizedExport, ShrinksTheFileAndKeepsTheResult) {
  Model model = built(chain_model(2));
  fill(model.GetInputs()[0], whole_rows());
  for (const ModelType type : {kMindIR, kONNX}) {
    for (const QuantizationType quantization : {kWeightQuant, kFullQuant}) {
      Buffer buffer;
      ASSERT_EQ(Serialization::ExportModel(model, type, &buffer, quantization), kSuccess);
      EXPECT_LT(buffer.DataSize(), chain_model(2).size() / 3);
      Model quantized = built(text_of(buffer));
      EXPECT_THAT(run(quantized, whole_rows()), IsFourTimesTheRows());
    }
  }
}

TEST(QuantizedExport, InFullNeedsInputs) {
  Buffer buffer;
  EXPECT_THAT(Serialization::ExportModel(built(chain_model(2)), kMindIR, &buffer, kFullQuant),
              Fails(kLiteInputTensorError, "fill them"));
}

TEST(QuantizedExport, FromC) {
  const std::string file = chain_model(2);
  MSModelHandle model = MSModelCreate();
  MSContextHandle context = MSContextCreate();
  MSContextAddDeviceInfo(context, MSDeviceInfoCreate(kMSDeviceTypeCPU));
  ASSERT_EQ(MSModelBuild(model, file.data(), file.size(), kMSModelTypeMindIR, context), kMSStatusSuccess);
  std::ranges::copy(whole_rows(), static_cast<float*>(MSTensorGetMutableData(MSModelGetInputs(model).handle_list[0])));
  for (const MSQuantizationType quantization : {kMSWEIGHT_QUANT, kMSFULL_QUANT}) {
    char* bytes = nullptr;
    size_t size = 0;
    ASSERT_EQ(MSExportModelBuffer(model, kMSModelTypeMindIR, &bytes, &size, quantization, true, nullptr, 0),
              kMSStatusSuccess);
    Model quantized = built({bytes, size});
    std::free(bytes);
    EXPECT_LT(size, file.size() / 3);
    EXPECT_THAT(run(quantized, whole_rows()), IsFourTimesTheRows());
  }
  MSModelDestroy(&model);
}

TEST(QuantizeModel, ReportsOnTheSamplesThatItHeldOut) {
  QuantizeOptions options = {.mode = QuantizeOptions::Mode::kFull};
  options.samples.assign(3, {tensor_of({2, kRotationSize}, whole_rows())});
  // Twice the calibrated range, so half of it is clipped.
  options.samples.push_back({tensor_of({2, kRotationSize}, Floats(2 * kRotationSize, 510))});
  Buffer buffer;
  QuantizeReport report;
  ASSERT_EQ(QuantizeModel(built(chain_model(2)), {}, options, &buffer, &report), kSuccess);
  EXPECT_TRUE(report.were_held_out);
  EXPECT_EQ(report.measured_samples, 1);
  EXPECT_NEAR(report.outputs.at(0).error, 0.5, 1e-5);
  EXPECT_THAT(report.nodes, testing::Each(testing::Field(&QuantizeReport::Node::bits, 8)));
}

TEST(QuantizeModel, TakesEveryTypeOfWeight) {
  const Model model = built(chain_model(2));
  for (const int first : {kQuantDataTypeInt1, kQuantDataTypeUInt1}) {
    for (int bits = first == kQuantDataTypeInt1 ? 2 : 1; bits <= 16; ++bits) {
      Buffer buffer;
      ASSERT_EQ(QuantizeModel(model, {}, {.weight_type = static_cast<QuantDataType>(first + bits - 1)}, &buffer),
                kSuccess);
      const size_t packed = kRotationSize * kRotationSize * bits / 8;
      EXPECT_THAT(buffer.DataSize(), AllOf(testing::Gt(packed), testing::Lt(packed + 48 * kRotationSize))) << bits;
      Model quantized = built(text_of(buffer));
      EXPECT_THAT(run(quantized, whole_rows()), IsFourTimesTheRows()) << bits;
    }
  }
}

TEST(QuantizeModel, Refusals) {
  using enum QuantizeOptions::Mode;
  const Model model = built(chain_model(2));
  Buffer buffer;
  const auto status = [&](const QuantizeOptions& options) { return QuantizeModel(model, {}, options, &buffer); };
  EXPECT_THAT(status({.mode = kFull}), Fails(kLiteParamInvalid, "samples"));
  EXPECT_THAT(status({.max_error = 0.1}), Fails(kLiteParamInvalid, "samples"));
  EXPECT_THAT(status({.mode = kDynamic, .weight_type = kQuantDataTypeInt9}), Fails(kLiteParamInvalid, "8 bits"));
  EXPECT_THAT(status({.weight_type = static_cast<QuantDataType>(16)}), Fails(kLiteParamInvalid, "16 bits"));
  EXPECT_THAT(status({.skipped_nodes = {"none"}}), Fails(kLiteParamInvalid, "'none'"));
  EXPECT_THAT(status({.input_type = DataType::kNumberTypeInt8}), Fails(kLiteParamInvalid, "only full"));
  const std::atomic<bool> cancel = true;
  EXPECT_THAT(status({.samples = {{tensor_of({2, kRotationSize}, whole_rows())}}, .cancel = &cancel}),
              Fails(kMDInterrupted));
  EXPECT_THAT(status({.samples = {{MSTensor()}}}), Fails(kLiteInputTensorError));
  EXPECT_THAT(status({.samples = {{tensor_of({1, 3}, {1, 2, 3})}}}), Fails(kLiteInputTensorError));
  EXPECT_THAT(QuantizeModel(model, {}, {}, nullptr), Fails(kLiteNullptr));
  EXPECT_EQ(buffer.DataSize(), 0);
}

}  // namespace
}  // namespace sporeling::test
