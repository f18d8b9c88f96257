#include "base/dtype.h"

#include <array>
#include <string_view>

namespace sporeling {
namespace {

struct Traits {
  std::string_view name;
  size_t size;
};

constexpr std::array<Traits, 13> kTraits{{
    {"bool", 1},
    {"int8", 1},
    {"int16", 2},
    {"int32", 4},
    {"int64", 8},
    {"uint8", 1},
    {"uint16", 2},
    {"uint32", 4},
    {"uint64", 8},
    {"float16", 2},
    {"bfloat16", 2},
    {"float32", 4},
    {"float64", 8},
}};

}  // namespace

size_t size_of(DType dtype) { return kTraits[static_cast<size_t>(dtype)].size; }

void append(std::string& text, DType dtype) { text += kTraits[static_cast<size_t>(dtype)].name; }

}  // namespace sporeling
