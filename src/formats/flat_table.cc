#include "formats/flat_table.h"

// The locale serves only to parse numbers from strings, and would need the compiled library.
#define FLATBUFFERS_LOCALE_INDEPENDENT 0
#include <flatbuffers/flatbuffers.h>
#include <flatbuffers/flexbuffers.h>

#include <algorithm>
#include <cstring>

#include "base/error.h"

namespace sporeling {
namespace {

void require_sound(bool condition) { require(condition, "the file is cut off or damaged"); }

const uint8_t* start_of(std::string_view file) { return reinterpret_cast<const uint8_t*>(file.data()); }

/// Past 2 GB a file has only tensors' elements.
flatbuffers::Verifier verifier_of(std::string_view file) {
  return {start_of(file), std::min<size_t>(file.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1)};
}

flatbuffers::voffset_t offset_of(int field) { return flatbuffers::FieldIndexToOffset(field); }

}  // namespace

Table Table::root(std::string_view file) { return Table(file, nullptr).follow(0); }

Table Table::follow(size_t position) const {
  flatbuffers::Verifier verifier = verifier_of(file_);
  const size_t offset = verifier.VerifyOffset(position);
  require_sound(offset != 0 && verifier.VerifyTableStart(start_of(file_) + position + offset));
  return {file_, reinterpret_cast<const flatbuffers::Table*>(start_of(file_) + position + offset)};
}

bool Table::has(int field) const { return table_ != nullptr && table_->CheckField(offset_of(field)); }

int Table::field_count() const {
  int count = table_ != nullptr ? flatbuffers::ReadScalar<flatbuffers::voffset_t>(table_->GetVTable()) / 2 - 2 : 0;
  while (count > 0 && !has(count - 1)) --count;
  return count;
}

template <typename T>
T Table::scalar(int field, T fallback) const {
  if (!has(field)) return fallback;
  require_sound(table_->VerifyField<T>(verifier_of(file_), offset_of(field), 1));
  std::memcpy(&fallback, table_->GetAddressOf(offset_of(field)), sizeof(T));
  return fallback;
}

std::string_view Table::vector(int field, size_t width) const {
  if (!has(field)) return {};
  const flatbuffers::Verifier verifier = verifier_of(file_);
  require_sound(table_->VerifyOffset(verifier, offset_of(field)));
  const auto* start = table_->GetPointer<const uint8_t*>(offset_of(field));
  require_sound(verifier.VerifyVectorOrString(start, width));
  return {reinterpret_cast<const char*>(start) + sizeof(uint32_t), flatbuffers::ReadScalar<uint32_t>(start) * width};
}

template <typename T>
std::vector<T> Table::scalars(int field) const {
  const std::string_view elements = vector(field, sizeof(T));
  std::vector<T> values(elements.size() / sizeof(T));
  std::copy(elements.begin(), elements.end(), reinterpret_cast<char*>(values.data()));
  return values;
}

std::string_view Table::bytes(int field) const { return vector(field, 1); }

Table Table::table(int field) const {
  return has(field) ? follow(table_->GetAddressOf(offset_of(field)) - start_of(file_)) : Table(file_, nullptr);
}

size_t Table::count(int field) const { return vector(field, sizeof(uint32_t)).size() / sizeof(uint32_t); }

Table Table::entry(int field, int64_t index, std::string_view role) const {
  require(index >= 0 && index < static_cast<int64_t>(count(field)), "there is no ", role, " number ", index);
  return follow(vector(field, sizeof(uint32_t)).data() - file_.data() + index * sizeof(uint32_t));
}

template int8_t Table::scalar(int, int8_t) const;
template uint8_t Table::scalar(int, uint8_t) const;
template int32_t Table::scalar(int, int32_t) const;
template uint32_t Table::scalar(int, uint32_t) const;
template uint64_t Table::scalar(int, uint64_t) const;
template int64_t Table::scalar(int, int64_t) const;
template float Table::scalar(int, float) const;
template double Table::scalar(int, double) const;
template std::vector<uint8_t> Table::scalars(int) const;
template std::vector<uint16_t> Table::scalars(int) const;
template std::vector<int32_t> Table::scalars(int) const;
template std::vector<int64_t> Table::scalars(int) const;
template std::vector<float> Table::scalars(int) const;

std::shared_ptr<const FileBytes> aligned(std::shared_ptr<const FileBytes> file) {
  const std::span<const std::byte> bytes = file->bytes();
  if (reinterpret_cast<uintptr_t>(bytes.data()) % alignof(uint64_t) == 0) return file;
  return file->clone();
}

std::optional<double> flex_number(std::string_view buffer, const char* name) {
  const std::vector<uint8_t> aligned(buffer.begin(), buffer.end());
  std::vector<uint8_t> visited;
  require_sound(flexbuffers::VerifyBuffer(aligned.data(), aligned.size(), &visited));
  const flexbuffers::Reference value = flexbuffers::GetRoot(aligned).AsMap()[name];
  return value.IsNumeric() || value.IsBool() ? std::optional(value.AsDouble()) : std::nullopt;
}

}  // namespace sporeling
