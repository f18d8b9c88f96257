// Reads {"name", "arguments", "inputs"} as JSON, and prints that transform's outputs or that source's rows, or else
// fails with its message. A tensor is {"type", "shape", "bytes"}, with "strings" in place of the bytes if it has those.

#include <nlohmann/json.hpp>

#include <iostream>

#include "include/dataset/audio.h"
#include "include/dataset/datasets.h"
#include "include/dataset/execute.h"
#include "include/dataset/vision.h"

namespace mindspore {

void from_json(const nlohmann::json& json, MSTensor& tensor) {
  std::vector<uint8_t> bytes = json.value("bytes", std::vector<uint8_t>());
  if (json.contains("strings")) {
    MSTensor* packed = MSTensor::StringsToTensor("", json["strings"]);
    const auto* first = static_cast<const uint8_t*>(packed->Data().get());
    bytes.assign(first, first + packed->DataSize());
    MSTensor::DestroyTensorPtr(packed);
  }
  tensor = MSTensor("", json.at("type"), json.at("shape"), bytes.data(), bytes.size());
}

void to_json(nlohmann::json& json, const MSTensor& tensor) {
  const auto* bytes = static_cast<const uint8_t*>(tensor.Data().get());
  json = {{"type", tensor.DataType()}, {"shape", tensor.Shape()}};
  if (tensor.DataType() == DataType::kObjectTypeString) {
    json["strings"] = MSTensor::TensorToStrings(tensor);
  } else {
    json["bytes"] = std::vector(bytes, bytes + tensor.DataSize());
  }
}

namespace dataset {
namespace {

using nlohmann::json;

void check(const Status& status) {
  if (!status) throw std::runtime_error(status.GetErrDescription());
}

}  // namespace

// These two are given as a file's path, and a default as a number or a string.

void from_json(const json& path, std::shared_ptr<Vocab>& vocab) {
  check(Vocab::BuildFromFile(path, "", -1, {}, true, &vocab));
}

void from_json(const json& path, std::shared_ptr<Vectors>& vectors) { check(Vectors::BuildFromFile(&vectors, path)); }

void from_json(const json& value, std::shared_ptr<CsvBase>& column) {
  if (value.is_string()) column = std::make_shared<CsvRecord<std::string>>(STRING, value);
  if (value.is_number_integer()) column = std::make_shared<CsvRecord<int>>(INT, value);
  if (value.is_number_float()) column = std::make_shared<CsvRecord<float>>(FLOAT, value);
}

namespace {

using String = std::string;
using Words = std::shared_ptr<Vocab>;
using Padding = std::pair<String, int>;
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
  using namespace audio;
  using namespace text;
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
      ENTRY(AddToken, String, bool),
      ENTRY(BasicTokenizer, bool, bool, NormalizeForm, bool, bool),
      ENTRY(BertTokenizer, Words, String, int, String, bool),
      ENTRY(CaseFold),
      ENTRY(Lookup, Words, String, DataType),
      ENTRY(Ngram, Ints, Padding, Padding, String),
      ENTRY(NormalizeUTF8, NormalizeForm),
      ENTRY(RegexReplace, String, String, bool),
      ENTRY(RegexTokenizer, String, String, bool),
      ENTRY(SentencePieceTokenizer, String, SPieceTokenizerOutType),
      ENTRY(SlidingWindow, int),
      ENTRY(ToNumber, DataType),
      ENTRY(ToVectors, std::shared_ptr<Vectors>, Floats, bool),
      ENTRY(Truncate, int),
      ENTRY(TruncateSequencePair, int),
      ENTRY(UnicodeCharTokenizer, bool),
      ENTRY(UnicodeScriptTokenizer, bool, bool),
      ENTRY(WhitespaceTokenizer, bool),
      ENTRY(WordpieceTokenizer, Words, String, int, String, bool),
      ENTRY(AllpassBiquad, int, float, float),
      ENTRY(AmplitudeToDB, ScaleType, float, float, float),
      ENTRY(BandBiquad, int, float, float, bool),
      ENTRY(BandpassBiquad, int, float, float, bool),
      ENTRY(BandrejectBiquad, int, float, float),
      ENTRY(BassBiquad, int, float, float, float),
      ENTRY(Biquad, float, float, float, float, float, float),
      ENTRY(ComputeDeltas, int, BorderType),
      ENTRY(DeemphBiquad, int),
      ENTRY(Dither, DensityFunction, bool),
      ENTRY(EqualizerBiquad, int, float, float, float),
      ENTRY(FrequencyMasking, bool, int, int, float),
      ENTRY(HighpassBiquad, int, float, float),
      ENTRY(LFilter, Floats, Floats, bool),
      ENTRY(LowpassBiquad, int, float, float),
      ENTRY(MaskAlongAxis, int, int, float, int),
      ENTRY(MaskAlongAxisIID, int, float, int),
      ENTRY(MelScale, int, int, float, float, int, NormType, MelType),
      ENTRY(MelSpectrogram, int, int, int, int, float, float, int, int),
      ENTRY(MFCC, int, int, int, NormMode, bool, int, int, int, float, float, int, int),
      ENTRY(MuLawDecoding, int),
      ENTRY(MuLawEncoding, int),
      ENTRY(Resample, float, float, ResampleMethod, int),
      ENTRY(RiaaBiquad, int),
      ENTRY(Spectrogram, int, int, int, int, WindowType, float, bool, bool, BorderType, bool),
      ENTRY(TimeMasking, bool, int, int, float),
      ENTRY(TrebleBiquad, int, float, float, float),
      {"Slice", make_slice}};
#undef ENTRY
  return makers.at(name)(arguments);
}

/// In order, and with images decoded. Null for a name that is no source's.
std::shared_ptr<Dataset> source_of(const std::string& name, const json& a) {
  const SequentialSampler in_order;
  constexpr ShuffleMode kStill = ShuffleMode::kFalse;
  if (name == "Album") return Album(a.at(0), a.at(1), a.at(2), true, in_order);
  if (name == "Coco") return Coco(a.at(0), a.at(1), a.at(2), true, in_order);
  if (name == "CSV") return CSV(a.at(0), a.at(1).get<String>()[0], a.at(2), a.at(3), 0, kStill);
  if (name == "Manifest") return Manifest(a.at(0), a.at(1), in_order, a.at(2), true);
  if (name == "SpeechCommands") return SpeechCommands(a.at(0), a.at(1), in_order);
  if (name == "TextFile") return TextFile(a.at(0), 0, kStill);
  if (name == "TFRecord")
    return TFRecord(a.at(0), a.at(1).get<String>(), a.at(2), 0, kStill, 1, 0, false, nullptr, a.at(3));
  if (name == "VOC") return VOC(a.at(0), a.at(1), "train", a.at(2), true, in_order);
  return nullptr;
}

Status read_all(Dataset& source, std::vector<MSTensor>& outputs) {
  const auto rows = source.CreateIterator();
  for (MSTensorVec row; rows && rows->GetNextRow(&row); outputs.insert(outputs.end(), row.begin(), row.end())) {
    if (row.empty()) return kSuccess;
  }
  return LastError();
}

Status answer(const json& request, std::vector<MSTensor>& outputs) {
  const std::string name = request.at("name");
  const json& arguments = request.at("arguments");
  const std::vector<MSTensor> inputs = request.at("inputs");
  if (const auto source = source_of(name, arguments)) return read_all(*source, outputs);
  if (name == "ReadAudio") return audio::ReadAudio(arguments.at(0), &outputs.emplace_back(), nullptr);
  if (name == "TrainSentencePiece") {
    std::shared_ptr<SentencePieceVocab> vocab;
    check(SentencePieceVocab::BuildFromFile(arguments.at(0), arguments.at(1), 1, arguments.at(2), {}, &vocab));
    return SentencePieceVocab::SaveModel(&vocab, arguments.at(3), "ours.model");
  }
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
