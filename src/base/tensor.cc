#include "base/tensor.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/integers.h"
#include "base/memory.h"
#include "base/text.h"

namespace sporeling {
namespace {

/// A caller's shape may have any negative extent, and not only `kDynamic`.
bool has_size(const Shape& shape) {
  return std::ranges::all_of(shape, [](int64_t extent) { return extent >= 0; });
}

}  // namespace

size_t byte_size(const TensorType& type) {
  return checked_mul(element_count(type.shape), static_cast<int64_t>(size_of(type.dtype)));
}

void append(std::string& text, const TensorType& type) {
  switch (type.form) {
    case Form::kTensor: text += concat(type.dtype, type.shape); break;
    case Form::kList: text += "a sequence"; break;
    case Form::kAbsent: text += "an empty optional"; break;
    case Form::kUnknown: text += concat(type.dtype, "[...]"); break;
  }
}

Tensor::Tensor(const TensorType& type) : type_(type) {
  if (type.form == Form::kTensor && !has_size(type.shape))
    fail(Fault::kInvalidInput, "a ", type, " tensor has no size");
  data_ = allocate_bytes(byte_size(type));
}

Tensor Tensor::borrow(const TensorType& type, void* data) {
  Tensor tensor;
  tensor.type_ = type;
  tensor.data_ = std::shared_ptr<std::byte>(std::shared_ptr<void>(), static_cast<std::byte*>(data));
  return tensor;
}

Tensor Tensor::copy_of(const TensorType& type, const void* data) {
  Tensor tensor(type);
  std::copy_n(static_cast<const std::byte*>(data), byte_size(type), tensor.bytes());
  return tensor;
}

Tensor Tensor::of_strings(const Shape& shape, std::vector<std::string> strings) {
  if (element_count(shape) != std::ssize(strings))
    fail(Fault::kInvalidInput, strings.size(), " strings cannot have the shape ", shape);
  return make_strings(shape, [&](int64_t position) { return std::move(strings[position]); });
}

Tensor Tensor::make_strings(const Shape& shape, const std::function<std::string(int64_t)>& string_at) {
  struct Storage {
    CountedVector<std::string> strings;
    std::shared_ptr<std::byte> elements;
    size_t counted = 0;

    ~Storage() { uncount_memory(counted); }
  };
  if (!has_size(shape)) fail(Fault::kInvalidInput, "strings cannot have the shape ", shape);
  const auto storage = std::make_shared<Storage>();
  const int64_t count = element_count(shape);
  check_room_for(checked_mul(count, sizeof(std::string) + sizeof(void*)));
  storage->strings.reserve(count);
  storage->elements = allocate_bytes(count * sizeof(void*));
  auto* const elements = reinterpret_cast<const std::string**>(storage->elements.get());
  for (int64_t position = 0; position < count; ++position) {
    const std::string& made = storage->strings.emplace_back(string_at(position));
    elements[position] = &made;
    count_memory(made.size());
    storage->counted += made.size();
  }
  Tensor tensor;
  tensor.type_ = {DType::kString, shape};
  tensor.data_ = std::shared_ptr<std::byte>(storage, storage->elements.get());
  return tensor;
}

Tensor Tensor::zeros(const TensorType& type) {
  Tensor tensor(type);
  std::fill_n(tensor.bytes(), byte_size(type), std::byte{0});
  return tensor;
}

Tensor Tensor::clone() const {
  if (dtype() != DType::kString) return copy_of(type_, bytes());
  return make_strings(shape(), [&](int64_t position) { return std::string(string_at(position)); });
}

Tensor Tensor::reshaped(const Shape& shape) const {
  Tensor tensor = *this;
  tensor.type_.shape = shape;
  return tensor;
}

std::string_view Tensor::string_at(int64_t position) const {
  const std::string* element = reinterpret_cast<const std::string* const*>(bytes())[position];
  return element != nullptr ? *element : std::string_view();
}

}  // namespace sporeling
