#include "formats/onnx/custom_node.h"

#include <charconv>

#include "formats/onnx/tensors.h"

namespace sporeling::onnx {
namespace {

/// Values of AttributeProto.AttributeType.
enum AttributeType { kReal = 1, kInteger, kText, kTensor, kReals = 6, kIntegers, kTexts };

/// The fewest digits that give the same float back.
std::string spell(double real) {
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), static_cast<float>(real)).ptr};
}
std::string spell(int64_t integer) { return concat(integer); }
std::string spell(std::string_view text) { return std::string(text); }

template <typename T>
std::string spell(const std::vector<T>& list) {
  std::string text;
  for (size_t i = 0; i < list.size(); ++i) text += (i > 0 ? "," : "") + spell(list[i]);
  return text;
}

std::string bytes_of(const Attributes& attributes, std::string_view name, int64_t type, Storage& storage) {
  switch (type) {
    case kReal: return spell(attributes.real(name, 0));
    case kInteger: return spell(attributes.integer(name));
    case kText: return spell(attributes.text(name, ""));
    case kReals: return spell(attributes.reals(name));
    case kIntegers: return spell(attributes.integers(name));
    case kTexts: return spell(attributes.texts(name));
    default: break;
  }
  const Tensor tensor = type == kTensor ? read_tensor(attributes.tensor(name), storage)->tensor() : Tensor();
  require_support(type == kTensor && tensor.dtype() != DType::kString, "a kernel cannot be given its attribute '", name,
                  "'");
  return {reinterpret_cast<const char*>(tensor.bytes()), byte_size(tensor.type())};
}

std::optional<TensorType> declared_type(const DeclaredTypes& types, std::string_view name) try {
  const auto found = types.find(name);
  return found != types.end() ? std::optional(read_type(found->second)) : std::nullopt;
} catch (const Error&) {
  return std::nullopt;  // It is only a hint.
}

}  // namespace

CustomNode describe_custom(const FileNode& node, const DeclaredTypes& types, Storage& storage) {
  CustomNode custom{std::string(node.name), std::string(node.type), {}, {node.inputs.begin(), node.inputs.end()}};
  for (const auto& [name, type] : node.attributes.types())
    custom.attributes.emplace_back(name, bytes_of(node.attributes, name, type, storage));
  for (const std::string_view name : node.outputs)
    custom.results.push_back({std::string(name), declared_type(types, name)});
  return custom;
}

}  // namespace sporeling::onnx
