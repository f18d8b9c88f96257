#include "formats/onnx/attributes.h"

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "formats/wire.h"

namespace sporeling::onnx {
namespace {

enum AttributeField : uint32_t {
  kName = 1,
  kReal = 2,
  kInteger = 3,
  kText = 4,
  kTensor = 5,
  kReals = 7,
  kIntegers = 8,
  kTexts = 9,
  kType = 20,
  kReference = 21,
  kSparseTensor = 22,
};

bool has_word(std::string_view words, std::string_view word) {
  while (!words.empty()) {
    const size_t length = std::min(words.find(' '), words.size());
    if (words.substr(0, length) == word) return true;
    words.remove_prefix(std::min(length + 1, words.size()));
  }
  return false;
}

}  // namespace

struct Attributes::Kind {
  int64_t type;  ///< A value of AttributeProto.AttributeType.
  std::string_view description;
};

void Attributes::add(std::string_view attribute) {
  entries_.push_back(
      {bytes_field(attribute, kName), integer_field(attribute, kType), attribute, bytes_field(attribute, kReference)});
}

void Attributes::add_defaults(const Attributes& defaults) {
  for (const Entry& entry : defaults.entries_) {
    if (!has(entry.name)) entries_.push_back(entry);
  }
}

bool Attributes::has_references() const {
  return std::ranges::any_of(entries_, [](const Entry& entry) { return !entry.reference.empty(); });
}

void Attributes::resolve(const Attributes& arguments) {
  for (Entry& entry : entries_) {
    if (const Entry* given = entry.reference.empty() ? nullptr : arguments.find(entry.reference)) {
      entry = {entry.name, given->type, given->message};
    }
  }
  std::erase_if(entries_, [](const Entry& entry) { return !entry.reference.empty(); });
}

void Attributes::move_into(std::deque<std::string>& texts) {
  for (Entry& entry : entries_) entry = {texts.emplace_back(entry.name), entry.type, texts.emplace_back(entry.message)};
}

void Attributes::require_known(std::string_view known) const {
  for (const Entry& entry : entries_) {
    require_support(has_word(known, entry.name), "the attribute '", entry.name, "' is not supported");
    require(find(entry.name) == &entry, "the attribute '", entry.name, "' is given twice");
  }
}

std::vector<std::pair<std::string_view, int64_t>> Attributes::types() const {
  std::vector<std::pair<std::string_view, int64_t>> all;
  all.reserve(entries_.size());
  for (const Entry& entry : entries_) all.emplace_back(entry.name, entry.type);
  return all;
}

bool Attributes::has(std::string_view name) const { return find(name) != nullptr; }

int64_t Attributes::integer(std::string_view name) const {
  return integer_field(message(name, {2, "an integer"}), kInteger);
}

float Attributes::real(std::string_view name, float fallback) const {
  if (!has(name)) return fallback;
  float value = 0;
  for (Fields field(message(name, {1, "a float"})); field.next(kReal);) value = field.real();
  return value;
}

std::string_view Attributes::text(std::string_view name, std::string_view fallback) const {
  return has(name) ? bytes_field(message(name, {3, "a string"}), kText) : fallback;
}

std::vector<int64_t> Attributes::integers(std::string_view name) const {
  return integers_field(message(name, {7, "a list of integers"}), kIntegers);
}

std::vector<double> Attributes::reals(std::string_view name) const {
  std::vector<double> values;
  for (Fields field(message(name, {6, "a list of floats"})); field.next(kReals);) {
    const std::string_view part = field.fixed_elements(sizeof(float));
    for (size_t at = 0; at < part.size(); at += sizeof(float)) {
      float value = 0;
      std::memcpy(&value, &part[at], sizeof(value));
      values.push_back(value);
    }
  }
  return values;
}

std::string_view Attributes::tensor(std::string_view name) const {
  return bytes_field(message(name, {4, "a tensor"}), kTensor);
}

std::vector<std::string_view> Attributes::texts(std::string_view name) const {
  std::vector<std::string_view> values;
  for (Fields field(message(name, {8, "a list of strings"})); field.next(kTexts);) values.push_back(field.bytes());
  return values;
}

std::string_view Attributes::sparse_tensor(std::string_view name) const {
  return bytes_field(message(name, {11, "a sparse tensor"}), kSparseTensor);
}

const Attributes::Entry* Attributes::find(std::string_view name) const {
  for (const Entry& entry : entries_) {
    if (entry.name == name) return &entry;
  }
  return nullptr;
}

std::string_view Attributes::message(std::string_view name, const Kind& kind) const {
  const Entry* entry = find(name);
  if (entry == nullptr) fail(Fault::kInvalidModel, "the attribute '", name, "' is missing");
  require(entry->type == kind.type, "the attribute '", name, "' must be ", kind.description);
  return entry->message;
}

}  // namespace sporeling::onnx
