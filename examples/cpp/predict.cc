// Runs a model once and prints the start of each output. Usage: predict MODEL
//
// Dynamic extents become 1. Float inputs are filled with ones, and others with zeros.

#include <algorithm>
#include <cstdint>
#include <iostream>
#include <memory>
#include <string>
#include <vector>

#include "include/api/model.h"

namespace {

constexpr int64_t kValuesShown = 8;

bool is_float(const mindspore::MSTensor& tensor) {
  return tensor.DataType() == mindspore::DataType::kNumberTypeFloat32;
}

void print(const mindspore::MSTensor& tensor) {
  std::cout << tensor.Name() << " [";
  for (const int64_t extent : tensor.Shape()) std::cout << ' ' << extent;
  std::cout << " ]";
  if (is_float(tensor)) {
    const auto* values = static_cast<const float*>(tensor.Data().get());
    for (int64_t i = 0; i < std::min(tensor.ElementNum(), kValuesShown); ++i) std::cout << ' ' << values[i];
  }
  std::cout << '\n';
}

mindspore::Status predict(const std::string& path) {
  const auto context = std::make_shared<mindspore::Context>();
  context->MutableDeviceInfo().push_back(std::make_shared<mindspore::CPUDeviceInfo>());
  mindspore::Model model;
  if (auto status = model.Build(path, mindspore::kONNX, context); !status) return status;

  std::vector<mindspore::MSTensor> inputs = model.GetInputs();
  std::vector<std::vector<int64_t>> shapes;
  for (const mindspore::MSTensor& input : inputs) {
    std::vector<int64_t>& shape = shapes.emplace_back(input.Shape());
    std::replace(shape.begin(), shape.end(), -1, 1);
  }
  if (auto status = model.Resize(inputs, shapes); !status) return status;

  for (mindspore::MSTensor& input : inputs) {
    void* data = input.MutableData();
    if (data == nullptr) return mindspore::kLiteMemoryFailed;
    if (is_float(input)) std::fill_n(static_cast<float*>(data), input.ElementNum(), 1.0F);
  }

  std::vector<mindspore::MSTensor> outputs;
  if (auto status = model.Predict(inputs, &outputs); !status) return status;
  for (const mindspore::MSTensor& output : outputs) print(output);
  return mindspore::kSuccess;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: predict MODEL\n";
    return 2;
  }
  const mindspore::Status status = predict(argv[1]);
  if (!status) std::cerr << status << '\n';
  return status ? 0 : 1;
}
