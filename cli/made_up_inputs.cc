#include "made_up_inputs.h"

#include <algorithm>
#include <cstring>
#include <random>

namespace sporeling::cli {
namespace {

template <typename Next>
void fill(std::span<char> bytes, const Next& next) {
  for (size_t at = 0; at < bytes.size(); at += sizeof(next())) {
    const auto value = next();
    std::memcpy(&bytes[at], &value, sizeof(value));
  }
}

}  // namespace

void make_up_inputs(mindspore::Model& model) {
  using enum mindspore::DataType;
  constexpr uint16_t kHalfInFloat16 = 0x3800;
  constexpr uint16_t kHalfInBFloat16 = 0x3F00;
  std::minstd_rand random;
  std::uniform_real_distribution<float> uniform;
  for (mindspore::MSTensor& input : model.GetInputs()) {
    const std::span<char> bytes = writable_bytes(input);
    switch (input.DataType()) {
      case kNumberTypeFloat32: fill(bytes, [&] { return uniform(random); }); break;
      case kNumberTypeFloat64: fill(bytes, [&]() -> double { return uniform(random); }); break;
      case kNumberTypeFloat16: fill(bytes, [&]() -> uint16_t { return kHalfInFloat16 + random() % 1024; }); break;
      case kNumberTypeBFloat16: fill(bytes, [&]() -> uint16_t { return kHalfInBFloat16 + random() % 128; }); break;
      case kObjectTypeString: set_strings(input, std::vector<std::string>(input.ElementNum())); break;
      default: std::fill(bytes.begin(), bytes.end(), 0);
    }
  }
}

void load_or_make_up_inputs(LoadedModel& model, const std::vector<std::string>& files,
                            const std::vector<ShapeArgument>& shapes) {
  if (!files.empty()) return load_inputs(model, files);
  size_inputs(model, shapes);
  make_up_inputs(model.api());
}

}  // namespace sporeling::cli
