#include "formats/ms/model.h"

#include <utility>

#include "formats/custom.h"

namespace sporeling::ms {
namespace {

using enum DType;

/// The last three have no stated width.
constexpr std::pair<int, DType> kTypeIds[] = {
    {12, kString}, {30, kBool}, {32, kI8},  {33, kI16}, {34, kI32},  {35, kI64}, {37, kU8},  {38, kU16}, {39, kU32},
    {40, kU64},    {42, kF16},  {43, kF32}, {44, kF64}, {45, kBF16}, {31, kI32}, {36, kU32}, {41, kF32}};

}  // namespace

std::optional<DType> to_dtype(int64_t type_id) {
  for (const auto& [id, dtype] : kTypeIds) {
    if (id == type_id) return dtype;
  }
  return std::nullopt;
}

DType required_dtype(int64_t type_id) {
  const std::optional<DType> dtype = to_dtype(type_id);
  if (!dtype) fail(Fault::kUnsupported, "the element type number ", type_id, " is not supported");
  return *dtype;
}

std::optional<int> to_type_id(DType dtype) {
  for (const auto& [id, each] : kTypeIds) {
    if (each == dtype) return id;
  }
  return std::nullopt;
}

void FileNode::become_call(const std::shared_ptr<const Foreign>& callee, size_t guide_count) {
  op = nullptr;
  foreign = callee;
  guides = guide_count;
  recipe = [callee, guide_count, count = outputs.size()](Builder& builder, std::span<const ValueId> operands) {
    return compose_foreign(builder, callee, {operands.begin(), operands.end()}, count, guide_count);
  };
}

TensorId Model::add(FileTensor tensor) {
  tensors.push_back(std::move(tensor));
  return static_cast<TensorId>(tensors.size() - 1);
}

TensorId Model::add_constant(const Tensor& elements) {
  return add({TensorInfo{.dtype = elements.dtype(), .shape = elements.shape()},
              [elements] { return std::make_shared<Constant>(elements); }});
}

}  // namespace sporeling::ms
