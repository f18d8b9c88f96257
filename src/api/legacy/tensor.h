#pragma once

#include "include/api/types.h"
#include "include/ms_tensor.h"

namespace sporeling::api {

/// The 1.x face of a tensor.
class LegacyTensor final : public mindspore::tensor::MSTensor {
 public:
  explicit LegacyTensor(const mindspore::MSTensor& tensor) : tensor_(tensor) {}

  /// Refuses null, and a tensor that the library did not make.
  static const mindspore::MSTensor& behind(const mindspore::tensor::MSTensor* face);

  std::string tensor_name() const override { return tensor_.Name(); }
  void set_tensor_name(std::string name) override { tensor_.SetTensorName(name); }
  mindspore::TypeId data_type() const override { return static_cast<mindspore::TypeId>(tensor_.DataType()); }
  std::vector<int> shape() const override { return {tensor_.Shape().begin(), tensor_.Shape().end()}; }
  void set_shape(const std::vector<int>& shape) override { tensor_.SetShape({shape.begin(), shape.end()}); }
  int ElementsNum() const override {
    return tensor_.ElementNum() <= INT32_MAX ? static_cast<int>(tensor_.ElementNum()) : -1;
  }
  size_t Size() const override { return tensor_.DataSize(); }
  void* data() override { return const_cast<void*>(tensor_.Data().get()); }
  void* MutableData() override { return tensor_.MutableData(); }
  void set_data(void* data) override { tensor_.SetData(data, false); }

 private:
  mindspore::MSTensor tensor_;
};

}  // namespace sporeling::api
