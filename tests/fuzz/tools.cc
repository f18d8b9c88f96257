// The readers of arrays and texts in the core library and the command line.

#include <array>

#include "cli/lite/accuracy.h"
#include "cli/lite/converter_config.h"
#include "cli/npy.h"
#include "fuzz/exercise.h"
#include "include/c_api/ms/context.h"
#include "include/c_api/ms/tensor.h"

namespace fuzz {
namespace {

/// The command line's readers refuse by throwing.
template <void (*kRead)(std::string_view)>
void or_refuse(std::string_view input) try {
  kRead(input);
} catch (const std::runtime_error& refusal) {
  if (*refusal.what() == 0) std::abort();
}

void read_npy(std::string_view input) {
  const sporeling::cli::Array array = sporeling::cli::read_npy(put("array.npy", input));
  if (array.type != mindspore::DataType::kObjectTypeString)
    look_at({"", array.type, array.shape, array.bytes.data(), array.bytes.size()});
}

void read_config(std::string_view input) {
  sporeling::cli::ConvertJob job;
  sporeling::cli::read_converter_config(put("converter.cfg", input), job);
}

void read_expected_outputs(std::string_view input) {
  static mindspore::Model model = [] {
    mindspore::Model made;
    Dice dice(1);
    if (!made.Build(released("line.onnx"), mindspore::kONNX, cpu_context())) std::abort();
    exercise(made, dice);
    return made;
  }();
  sporeling::cli::check_accuracy(model, put("expected.out", input), {.bias = 0.5, .cosine = 0.9});
}

void read_numbers(std::string_view input) {
  ResMgrHandle manager = MSResourceManagerCreate();
  const std::array<int64_t, 2> shape = {2, 3};
  const DataTypeC type = Dice(input).pick({MS_FLOAT32, MS_FLOAT16, MS_FLOAT64, MS_INT8, MS_INT64, MS_UINT64, MS_BOOL});
  MSNewTensorFromFile(manager, type, shape.data(), shape.size(), put("numbers.txt", input).c_str());
  MSResourceManagerDestroy(manager);
}

}  // namespace

std::vector<Target> tool_targets() {
  return {{"npy", or_refuse<read_npy>},
          {"config", or_refuse<read_config>},
          {"expected_outputs", or_refuse<read_expected_outputs>},
          {"numbers", read_numbers}};
}

}  // namespace fuzz
