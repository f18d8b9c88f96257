#include "fuzz/exercise.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "include/api/context.h"
#include "include/api/serialization.h"
#include "include/sporeling/control.h"
#include "include/sporeling/inspect.h"
#include "include/sporeling/quantize.h"
#include "include/sporeling/train.h"

namespace fuzz {
namespace {

using namespace mindspore;
using Shapes = std::vector<std::vector<int64_t>>;

template <typename T>
void repeat(const MSTensor& tensor, void* data, std::initializer_list<T> choices, Dice& dice) {
  constexpr size_t kPeriod = 61;
  auto* const elements = static_cast<T*>(data);
  const size_t count = tensor.DataSize() / sizeof(T);
  for (size_t i = 0; i < std::min(count, kPeriod); ++i) elements[i] = dice.pick(choices);
  for (size_t done = kPeriod; done < count; done *= 2)
    std::memcpy(elements + done, elements, std::min(done, count - done) * sizeof(T));
}

/// Its own sizes, with a small one for each that is open. With `varies`, some of the others change too.
Shapes shapes_for(const std::vector<MSTensor>& inputs, bool varies, Dice& dice) {
  const auto usual = dice.pick<int64_t>({1, 2, 3, 4});
  Shapes shapes;
  for (const MSTensor& input : inputs) {
    for (int64_t& extent : shapes.emplace_back(input.Shape())) {
      if (extent < 0) extent = usual;
      if (varies && dice.one_in(4)) extent = dice.pick<int64_t>({0, 1, 2, 7, 33, usual});
    }
  }
  return shapes;
}

std::vector<MSTensor> filled_inputs(Model& model, Dice& dice) {
  std::vector<MSTensor> inputs = model.GetInputs();
  for (MSTensor& input : inputs) {
    constexpr int64_t kMostStrings = 1000;
    if (input.DataType() != DataType::kObjectTypeString) {
      fill(input, dice);
    } else if (input.ElementNum() >= 0 && input.ElementNum() <= kMostStrings) {
      std::vector<std::string> strings(input.ElementNum());
      for (std::string& text : strings)
        text = dice.pick({"", "a", "12", "I'm here, aren't I?", "\xC3\xA9 b  c", "\xFF"});
      const std::unique_ptr<MSTensor> made(MSTensor::StringsToTensor("", strings));
      if (made) input = *made;
    }
  }
  return inputs;
}

bool predict(Model& model, Dice& dice, const MSKernelCallBack& after = nullptr) {
  std::vector<MSTensor> outputs;
  if (!model.Predict(filled_inputs(model, dice), &outputs, nullptr, after)) return false;
  std::ranges::for_each(outputs, look_at);
  return true;
}

void write_and_run(Model& model, Dice& dice) {
  const sporeling::ConvertOptions conversion = {.type = dice.pick({kONNX, kMindIR_Lite}), .fp16 = dice.one_in(4)};
  Buffer file;
  if (dice.one_in(2)) {
    sporeling::Convert(model, conversion, &file);
  } else {
    using enum sporeling::QuantizeOptions::Mode;
    sporeling::QuantizeModel(model, conversion,
                             {.mode = dice.pick({kWeight, kDynamic, kFull}), .samples = {filled_inputs(model, dice)}},
                             &file);
  }
  Model written;
  if (file.DataSize() > 0 && written.Build(file.Data(), file.DataSize(), kMindIR, cpu_context()))
    predict(written, dice);
}

}  // namespace

std::shared_ptr<Context> cpu_context(int threads) {
  auto context = std::make_shared<Context>();
  context->SetThreadNum(threads);
  context->MutableDeviceInfo().push_back(std::make_shared<CPUDeviceInfo>());
  return context;
}

void fill(MSTensor tensor, Dice& dice) {
  void* const data = tensor.MutableData();
  if (data == nullptr) return;
  const bool is_wild = dice.one_in(8);
  switch (tensor.DataType()) {
    case DataType::kNumberTypeFloat32:
      if (is_wild) return repeat<float>(tensor, data, {NAN, INFINITY, -INFINITY, 3e38F, -1e19F, 1e-40F, 0}, dice);
      return repeat<float>(tensor, data, {0, 0.25F, 0.5F, 1, 1, 2, -1}, dice);
    case DataType::kNumberTypeInt32:
      if (is_wild) return repeat<int32_t>(tensor, data, {INT32_MIN, INT32_MAX, -1, -2, 1000, 0}, dice);
      return repeat<int32_t>(tensor, data, {0, 0, 1, 1, 1, 2}, dice);
    case DataType::kNumberTypeInt64:
      if (is_wild) return repeat<int64_t>(tensor, data, {INT64_MIN, INT64_MAX, INT32_MAX, -1, -2, 1000, 0}, dice);
      return repeat<int64_t>(tensor, data, {0, 0, 1, 1, 1, 2}, dice);
    case DataType::kNumberTypeBool: return repeat<uint8_t>(tensor, data, {0, 1, 1}, dice);
    default: return repeat<uint8_t>(tensor, data, {0, 1, 3, 60, 127, 128, 255}, dice);
  }
}

void look_at(const MSTensor& tensor) {
  const std::shared_ptr<const void> data = tensor.Data();
  if (data == nullptr) return;
  [[maybe_unused]] const std::string copy(static_cast<const char*>(data.get()), tensor.DataSize());
  if (tensor.DataType() == DataType::kObjectTypeString) MSTensor::TensorToStrings(tensor);
}

void exercise(Model& model, Dice& dice) {
  const std::vector<MSTensor> inputs = model.GetInputs();
  const auto resize = [&](bool varies) { return model.Resize(inputs, shapes_for(inputs, varies, dice)); };
  const auto is_open = [](const MSTensor& input) {
    return std::ranges::any_of(input.Shape(), [](int64_t extent) { return extent < 0; });
  };
  if (std::ranges::any_of(inputs, is_open) && !dice.one_in(8)) resize(false);
  predict(model, dice);
  if (!model.GetOptimizerParams().empty() && model.SetTrainMode(true)) {
    predict(model, dice);
    Buffer file;
    if (dice.one_in(4)) Serialization::ExportModel(model, kMindIR, &file, kNoQuant, dice.one_in(2));
  }
  sporeling::ModelSummary summary;
  sporeling::MemoryUse use;
  sporeling::CheckReport report;
  switch (dice.below(24)) {
    case 0:
    case 1:
    case 2:
      if (resize(true)) predict(model, dice);
      break;
    case 3:
      predict(model, dice, [](const auto& /*inputs*/, const auto& outputs, const auto& /*node*/) {
        std::ranges::for_each(outputs, look_at);
        return true;
      });
      break;
    case 4: sporeling::Check(model, 1e-4, &report); break;
    case 5:
      sporeling::Summarize(model, &summary);
      sporeling::PeakMemory(model, &use);
      break;
    case 6:
    case 7: write_and_run(model, dice); break;
    default: break;
  }
}

void fine_tune(const std::string& path, Model& model, Dice& dice) {
  using Options = sporeling::TrainOptions;
  const std::vector<MSTensor> inputs = filled_inputs(model, dice);
  const std::vector<MSTensor> outputs = model.GetOutputs();
  const Options options = {.loss = dice.pick({Options::Loss::kSquaredError, Options::Loss::kCrossEntropy}),
                           .classes = dice.pick({0, 0, 0, 3}),
                           .threads = 1};
  sporeling::Trainer trainer;
  if (outputs.empty() || !trainer.Load(path) || !trainer.Build(options, shapes_for(inputs, false, dice))) return;
  if (trainer.Step(inputs, outputs[0])) trainer.Export(folder() + dice.pick({"/tuned.ms", "/tuned.onnx"}));
}

}  // namespace fuzz
