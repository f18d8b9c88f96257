#include "fuzz/mutation.h"

#include <protozero/buffer_string.hpp>
#include <protozero/pbf_reader.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" size_t LLVMFuzzerMutate(char* input, size_t size, size_t room);

namespace fuzz {
namespace {

/// Small, or at an edge of some type.
int64_t awkward_integer(Dice& dice) {
  if (dice.one_in(2)) return static_cast<int64_t>(dice.below(12)) - 3;
  if (dice.one_in(2)) return static_cast<int64_t>(dice.below(256));
  const uint64_t power = uint64_t{1} << (dice.one_in(2) ? dice.below(64) : dice.pick({16, 24, 30, 31, 32, 62, 63}));
  return static_cast<int64_t>((dice.one_in(4) ? -power : power) - dice.below(2));
}

float awkward_float(Dice& dice) {
  const float size =
      dice.pick({0.0F, 0.5F, 1.0F, 3.0F, 1e-42F, 1e-30F, 1e-7F, 1e5F, 3e9F, 1e19F, 3e38F, INFINITY, NAN});
  return dice.one_in(3) ? -size : size;
}

std::string changed_anyhow(std::string_view input, size_t room) {
  std::string bytes(input);
  bytes.resize(std::max<size_t>({room, input.size(), 1}));
  bytes.resize(LLVMFuzzerMutate(bytes.data(), input.size(), bytes.size()));
  return bytes;
}

std::string with_one_number_changed(std::string_view input, Dice& dice) {
  std::string bytes(input);
  const auto width = dice.pick<size_t>({1, 2, 4, 4, 4, 4, 8});
  if (bytes.size() < width) return bytes;
  char* const place = &bytes[dice.below(bytes.size() / width) * width];
  uint64_t number = awkward_integer(dice);
  if (width == 4 && dice.one_in(6)) number = std::bit_cast<uint32_t>(awkward_float(dice));
  if (dice.one_in(6)) {
    std::memcpy(&number, place, width);
    number += dice.pick({-4, -1, 1, 4});
  }
  std::memcpy(place, &number, width);
  return bytes;
}

struct Field {
  uint32_t key = 0;   ///< Its number and its kind.
  std::string bytes;  ///< Without any length.

  protozero::pbf_wire_type kind() const { return static_cast<protozero::pbf_wire_type>(key % 8); }
  bool has_length() const { return kind() == protozero::pbf_wire_type::length_delimited; }
};
using Message = std::vector<Field>;

std::string varint(uint64_t number) {
  std::string bytes;
  protozero::add_varint_to_buffer(&bytes, number);
  return bytes;
}

/// Empty if it is no message. A short name may look like one by chance, which does no harm.
Message parse(std::string_view bytes) try {
  constexpr uint32_t kLastNumber = 31;
  Message message;
  for (protozero::pbf_reader reader(bytes.data(), bytes.size()); reader.next();) {
    if (reader.tag() > kLastNumber) return {};
    Field& field = message.emplace_back(Field{reader.tag_and_type()});
    const char* const start = reader.data().data();
    if (field.has_length()) {
      field.bytes = reader.get_string();
    } else {
      reader.skip();
      field.bytes.assign(start, reader.data().data());
    }
  }
  return message;
} catch (const protozero::exception&) {
  return {};
}

std::string encode(const Message& message) {
  std::string bytes;
  for (const Field& field : message)
    bytes += varint(field.key) + (field.has_length() ? varint(field.bytes.size()) : "") + field.bytes;
  return bytes;
}

/// Larger fields are likelier, up to a point, so that a graph is chosen before a version, and nodes as often as
/// weights.
Field& any_of(Message& message, Dice& dice) {
  constexpr size_t kLargeEnough = 48;
  while (true) {
    Field& field = message[dice.below(message.size())];
    if (dice.below(kLargeEnough) < field.bytes.size() + 2) return field;
  }
}

void change_value(Field& field, Dice& dice) {
  if (field.kind() == protozero::pbf_wire_type::varint) {
    field.bytes = varint(awkward_integer(dice));
  } else if (field.kind() == protozero::pbf_wire_type::fixed32) {
    const float number = awkward_float(dice);
    std::memcpy(field.bytes.data(), &number, sizeof number);
  } else if (!field.has_length() || !dice.one_in(3)) {
    field.bytes = with_one_number_changed(field.bytes, dice);
  } else {
    field.bytes = changed_anyhow(field.bytes, field.bytes.size() + 8);
  }
}

std::string with_one_field_changed(Message message, Dice& dice) {
  Field& field = any_of(message, dice);
  const auto place = message.begin() + (&field - message.data());
  Message inner = field.has_length() ? parse(field.bytes) : Message();
  if (!inner.empty() && !dice.one_in(12)) {
    field.bytes = with_one_field_changed(std::move(inner), dice);
  } else if (inner.empty() && !dice.one_in(3)) {
    change_value(field, dice);
  } else if (dice.one_in(3)) {
    message.erase(place);
  } else if (dice.one_in(2)) {
    message.insert(place, Field(field));
  } else if (const Field& other = any_of(message, dice); other.kind() == field.kind()) {
    field.bytes = std::string(other.bytes);
  }
  return encode(message);
}

/// Goes down both by the same field numbers, and gives the first one field of the second.
std::string grafted(std::string_view first, std::string_view second, Dice& dice) {
  Message message = parse(first);
  Message donor = parse(second);
  if (message.empty() || donor.empty()) return std::string(second);
  const Field& gift = any_of(donor, dice);
  std::vector<Field*> alike;
  for (Field& field : message) {
    if (field.key == gift.key) alike.push_back(&field);
  }
  if (alike.empty() || dice.one_in(6)) {
    message.push_back(gift);
  } else {
    Field& field = *alike[dice.below(alike.size())];
    field.bytes = gift.has_length() && !dice.one_in(6) ? grafted(field.bytes, gift.bytes, dice) : gift.bytes;
  }
  return encode(message);
}

}  // namespace

std::string mutated(std::string_view input, Structure structure, size_t room, Dice& dice) {
  if (structure == Structure::kBytes ? !dice.one_in(8) : dice.one_in(8)) return changed_anyhow(input, room);
  Message message = structure == Structure::kProtobuf ? parse(input) : Message();
  return message.empty() ? with_one_number_changed(input, dice) : with_one_field_changed(std::move(message), dice);
}

std::string crossed(std::string_view first, std::string_view second, Structure structure, Dice& dice) {
  if (structure == Structure::kProtobuf) return grafted(first, second, dice);
  if (structure == Structure::kFlatBuffer) return with_one_number_changed(first, dice);
  const std::string_view part = second.substr(dice.below(second.size() + 1), dice.below(second.size() + 1));
  return std::string(first).replace(dice.below(first.size() + 1), dice.below(part.size() + 1), part);
}

}  // namespace fuzz
