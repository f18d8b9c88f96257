// Reads {"name", "arguments", "inputs"} as JSON, and prints that transform's outputs, or else fails with its message. A
// tensor is {"type", "shape", "bytes"}.

#include <nlohmann/json.hpp>

#include <iostream>

#include "include/dataset/execute.h"
#include "include/dataset/vision.h"

namespace mindspore {

void from_json(const nlohmann::json& json, MSTensor& tensor) {
  const std::vector<uint8_t> bytes = json.at("bytes");
  tensor = MSTensor("", json.at("type"), json.at("shape"), bytes.data(), bytes.size());
}

void to_json(nlohmann::json& json, const MSTensor& tensor) {
  const auto* bytes = static_cast<const uint8_t*>(tensor.Data().get());
  json = {
      {"type", tensor.DataType()}, {"shape", tensor.Shape()}, {"bytes", std::vector(bytes, bytes + tensor.DataSize())}};
}

namespace dataset {
namespace {

using nlohmann::json;
using Transform = std::shared_ptr<TensorTransform>;
using Ints = std::vector<int32_t>;
using Floats = std::vector<float>;
using Bytes = std::vector<uint8_t>;
using Mode = InterpolationMode;

template <typename T, typename... Arguments>
Transform make(const json& arguments) {
  return [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
    return std::make_shared<T>(arguments.at(kIndex).get<Arguments>()...);
  }
  (std::index_sequence_for<Arguments...>());
}

Transform make_slice(const json& axes) {
  std::vector<SliceOption> options;
  for (const json& axis : axes) {
    if (axis.is_object()) {
      options.emplace_back(Slice(axis.at("start"), axis.at("stop"), axis.at("step")));
    } else {
      options.push_back(axis.is_array() ? SliceOption(axis.get<std::vector<dsize_t>>()) : SliceOption(true));
    }
  }
  return std::make_shared<transforms::Slice>(options);
}

Transform transform_of(const std::string& name, const json& arguments) {
  using namespace vision;
  using namespace transforms;
#define ENTRY(T, ...) \
  { #T, make < T __VA_OPT__(, ) __VA_ARGS__> }
  const std::map<std::string, Transform (*)(const json&)> makers = {
      ENTRY(AdjustBrightness, float),
      ENTRY(AdjustContrast, float),
      ENTRY(AdjustGamma, float, float),
      ENTRY(AdjustHue, float),
      ENTRY(AdjustSaturation, float),
      ENTRY(AdjustSharpness, float),
      ENTRY(Affine, float, Floats, float, Floats, Mode, Bytes),
      ENTRY(AutoContrast, float, std::vector<uint32_t>),
      ENTRY(CenterCrop, Ints),
      ENTRY(Concatenate, int8_t, MSTensor, MSTensor),
      ENTRY(ConvertColor, ConvertMode),
      ENTRY(Crop, Ints, Ints),
      ENTRY(Decode),
      ENTRY(Duplicate),
      ENTRY(Equalize),
      ENTRY(Erase, int, int, int, int, Floats),
      ENTRY(Fill, MSTensor),
      ENTRY(GaussianBlur, Ints, Floats),
      ENTRY(HWC2CHW),
      ENTRY(HorizontalFlip),
      ENTRY(Invert),
      ENTRY(Mask, RelationalOp, MSTensor),
      ENTRY(Normalize, Floats, Floats, bool),
      ENTRY(NormalizePad, Floats, Floats, std::string, bool),
      ENTRY(OneHot, int, double),
      ENTRY(Pad, Ints, Bytes, BorderType),
      ENTRY(PadEnd, std::vector<dsize_t>, MSTensor),
      ENTRY(PadToSize, Ints, Ints),
      ENTRY(Perspective, std::vector<Ints>, std::vector<Ints>, Mode),
      ENTRY(Posterize, uint8_t),
      ENTRY(RandomHorizontalFlipWithBBox, float),
      ENTRY(RandomVerticalFlipWithBBox, float),
      ENTRY(Rescale, float, float),
      ENTRY(Resize, Ints, Mode),
      ENTRY(ResizeWithBBox, Ints, Mode),
      ENTRY(ResizedCrop, int, int, int, int, Ints, Mode),
      ENTRY(Rotate, float, Mode, bool, Floats, Bytes),
      ENTRY(SlicePatches, int, int, SliceMode, uint8_t),
      ENTRY(Solarize, Floats),
      ENTRY(ToTensor),
      ENTRY(TypeCast, DataType),
      ENTRY(Unique),
      ENTRY(VerticalFlip),
      {"Slice", make_slice}};
#undef ENTRY
  return makers.at(name)(arguments);
}

Status answer(const json& request, std::vector<MSTensor>& outputs) {
  const std::string name = request.at("name");
  const json& arguments = request.at("arguments");
  const std::vector<MSTensor> inputs = request.at("inputs");
  if (name == "ReadImage") return vision::ReadImage(arguments.at(0), &outputs.emplace_back(), arguments.at(1));
  if (name == "WriteJpeg") return vision::WriteJpeg(arguments.at(0), inputs.at(0), arguments.at(1));
  if (name == "WritePng") return vision::WritePng(arguments.at(0), inputs.at(0), arguments.at(1));
  return Execute(transform_of(name, arguments))(inputs, &outputs);
}

}  // namespace
}  // namespace dataset
}  // namespace mindspore

int main() try {
  std::vector<mindspore::MSTensor> outputs;
  const mindspore::Status status = mindspore::dataset::answer(nlohmann::json::parse(std::cin), outputs);
  if (!status) throw std::runtime_error(status.GetErrDescription());
  std::cout << nlohmann::json(outputs);
} catch (const std::exception& error) {
  std::cerr << error.what();
  return 1;
}
