#include "formats/wire.h"

#include <protozero/pbf_reader.hpp>

#include <bit>
#include <cstring>

#include "base/error.h"

namespace sporeling {
namespace {

static_assert(std::endian::native == std::endian::little, "Elements are used as the file stores them");

[[noreturn]] void fail_to_decode(std::string_view cause) {
  fail(Fault::kInvalidModel, "the file is cut off, damaged or not a model: ", cause);
}

void require_kind(bool condition) {
  if (!condition) fail_to_decode("a field holds the wrong kind of value");
}

}  // namespace

bool Fields::next() try {
  protozero::pbf_reader reader(rest_.data(), rest_.size());
  if (!reader.next()) return false;
  number_ = reader.tag();
  if (reader.has_wire_type(protozero::pbf_wire_type::varint)) {
    kind_ = Kind::kVarint;
    integer_ = reader.get_int64();
  } else if (reader.has_wire_type(protozero::pbf_wire_type::length_delimited)) {
    kind_ = Kind::kBytes;
    const protozero::data_view view = reader.get_view();
    bytes_ = {view.data(), view.size()};
  } else {
    kind_ = Kind::kFixed;
    const char* first = reader.data().data();
    reader.skip();
    bytes_ = {first, reader.data().data()};
  }
  rest_.remove_prefix(rest_.size() - reader.length());
  return true;
} catch (const protozero::end_of_buffer_exception&) {
  fail_to_decode("a field runs past the end");
} catch (const protozero::exception&) {
  fail_to_decode("a field is malformed");
}

bool Fields::next(uint32_t number) {
  while (next()) {
    if (number_ == number) return true;
  }
  return false;
}

int64_t Fields::integer() const {
  require_kind(kind_ == Kind::kVarint);
  return integer_;
}

float Fields::real() const {
  float value = 0;
  require_kind(kind_ == Kind::kFixed && bytes_.size() == sizeof(value));
  std::memcpy(&value, bytes_.data(), sizeof(value));
  return value;
}

std::string_view Fields::bytes() const {
  require_kind(kind_ == Kind::kBytes);
  return bytes_;
}

void Fields::append_integers(std::vector<int64_t>& values) const try {
  if (kind_ != Kind::kBytes) return values.push_back(integer());
  const char* const end = bytes_.data() + bytes_.size();
  for (const char* at = bytes_.data(); at != end;) {
    values.push_back(static_cast<int64_t>(protozero::decode_varint(&at, end)));
  }
} catch (const protozero::exception&) {
  fail_to_decode("a list of integers is malformed");
}

std::string_view Fields::fixed_elements(size_t width) const {
  require_kind(kind_ == Kind::kBytes ? bytes_.size() % width == 0 : kind_ == Kind::kFixed && bytes_.size() == width);
  return bytes_;
}

std::string_view bytes_field(std::string_view message, uint32_t number) {
  std::string_view value;
  for (Fields field(message); field.next(number);) value = field.bytes();
  return value;
}

int64_t integer_field(std::string_view message, uint32_t number) {
  int64_t value = 0;
  for (Fields field(message); field.next(number);) value = field.integer();
  return value;
}

std::vector<int64_t> integers_field(std::string_view message, uint32_t number) {
  std::vector<int64_t> values;
  for (Fields field(message); field.next(number);) field.append_integers(values);
  return values;
}

}  // namespace sporeling
