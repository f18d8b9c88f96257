// The readers of models and checkpoints.

#include <algorithm>
#include <cstring>

#include "fuzz/exercise.h"
#include "include/internal/include/model.h"
#include "include/model.h"
#include "include/sporeling/train.h"
#include "schema/model_generated.h"

namespace fuzz {
namespace {

using mindspore::DataType;
using mindspore::MSTensor;

void read_model(std::string_view input) {
  Dice dice(input);
  mindspore::Model model;
  // Only a model with a path may have external data.
  static const std::string kExternal = put("weights", std::string(8192, 1));
  const std::string path = dice.one_in(12) ? put("model", input) : "";
  if (!(path.empty() ? model.Build(input.data(), input.size(), mindspore::kMindIR, cpu_context())
                     : model.Build(path, mindspore::kMindIR, cpu_context())))
    return;
  exercise(model, dice);
  if (!path.empty()) fine_tune(path, model, dice);
}

std::string with_identifier(std::string_view input, std::string_view identifier) {
  std::string file(input);
  file.resize(std::max<size_t>(file.size(), 8));
  return file.replace(4, 4, identifier);
}

/// The oldest interfaces have readers of their own.
void read_ms(std::string_view input) {
  read_model(input);
  if (!Dice(input.substr(input.size() / 2)).one_in(8)) return;
  delete mindspore::lite::Model::Import(input.data(), input.size());
  delete Model::Import(input.data(), input.size());
}

/// The input is a compression, a type, a number of bits, one of scales and two bytes of length, and then the elements.
void read_compressed_weight(std::string_view input) {
  namespace schema = mindspore::schema;
  constexpr size_t kHeader = 6;
  constexpr int kHuffman = 7;
  if (input.size() < kHeader) return;
  const std::vector<uint8_t> head(input.begin(), input.begin() + kHeader);
  const std::vector<uint8_t> data(input.begin() + kHeader, input.end());
  const std::vector<int32_t> shape = {std::max(head[3] % 5, 1), head[4] + 256 * (head[5] % 4)};
  const std::vector<uint32_t> none;
  const std::vector<uint32_t> only = {0};
  flatbuffers::FlatBufferBuilder file;
  const std::vector scales(head[3] % 5,
                           schema::CreateQuantParam(file, 0.25, 1, 0, 0, true, static_cast<int8_t>(head[2]), true));
  const std::vector tensors = {schema::CreateTensorDirect(
      file, 0, head[1], &shape, schema::Format_NHWC, 0, 0, &data, &scales, nullptr, "w", head[0] % 8 == kHuffman,
      static_cast<schema::WeightQuantCompressType>(head[0] % 8 % kHuffman))};
  const std::vector subgraphs = {schema::CreateSubGraphDirect(file, "main", &none, &only, &none, &only)};
  file.Finish(schema::CreateMetaGraphDirect(file, "", "2.0.0", 0, &none, &only, 0, nullptr, &tensors, &subgraphs),
              "MSL2");
  mindspore::Model model;
  if (model.Build(file.GetBufferPointer(), file.GetSize(), mindspore::kMindIR, cpu_context()) && model.Predict())
    look_at(model.GetOutputs().at(0));
}

void read_encrypted(std::string_view input) {
  Dice dice(input);
  for (const char* mode : {"AES-GCM", "AES-CBC"}) {
    mindspore::Model model;
    if (model.Build(input.data(), input.size(), mindspore::kMindIR, cpu_context(),
                    mindspore::Key("0123456789ABCDEF", 16), mode, ""))
      exercise(model, dice);
  }
}

void read_checkpoint(std::string_view input) {
  using Options = sporeling::TrainOptions;
  static sporeling::Trainer trainer = [] {
    sporeling::Trainer made;
    const Options options = {.loss = Options::Loss::kSquaredError,
                             .optimizer = Options::Optimizer::kAdam,
                             .accumulation = 2,
                             .schedule = Options::Schedule::kStep,
                             .period = 3,
                             .threads = 1};
    if (!made.Load(released("line.onnx")) || !made.Build(options, {{1, 2}})) std::abort();
    return made;
  }();
  const std::array<float, 2> row = {1, 2};
  std::vector<int64_t> position;
  if (!trainer.LoadCheckpoint(put("checkpoint", input), &position)) return;
  trainer.Step({MSTensor("", DataType::kNumberTypeFloat32, {1, 2}, row.data(), sizeof row)},
               MSTensor("", DataType::kNumberTypeFloat32, {1, 1}, row.data(), sizeof row[0]));
  trainer.Flush();
}

}  // namespace

std::vector<Target> model_targets() {
  using enum Structure;
  return {{"onnx", read_model, kProtobuf},
          {"tflite", [](std::string_view input) { read_model(with_identifier(input, "TFL3")); }, kFlatBuffer},
          {"ms", [](std::string_view input) { read_ms(with_identifier(input, "MSL2")); }, kFlatBuffer},
          {"ms_v0", read_ms, kFlatBuffer},
          {"ms_weights", read_compressed_weight},
          {"mindir", read_model, kProtobuf},
          {"encrypted", read_encrypted},
          {"checkpoint", read_checkpoint, kProtobuf}};
}

}  // namespace fuzz
