#include "base/dtype.h"

#include <array>
#include <string_view>

namespace sporeling {
namespace {

struct Traits {
  std::string_view name;
  int bits;
};

constexpr std::array<Traits, 24> kTraits{{
    {"bool", 8},           {"int2", 2},
    {"int4", 4},           {"int8", 8},
    {"int16", 16},         {"int32", 32},
    {"int64", 64},         {"uint2", 2},
    {"uint4", 4},          {"uint8", 8},
    {"uint16", 16},        {"uint32", 32},
    {"uint64", 64},        {"float4_e2m1fn", 4},
    {"float8_e4m3fn", 8},  {"float8_e4m3fnuz", 8},
    {"float8_e5m2", 8},    {"float8_e5m2fnuz", 8},
    {"float8_e8m0fnu", 8}, {"float16", 16},
    {"bfloat16", 16},      {"float32", 32},
    {"float64", 64},       {"string", 8 * sizeof(void*)},
}};

}  // namespace

size_t size_of(DType dtype) { return (bits_of(dtype) + 7) / 8; }

int bits_of(DType dtype) { return kTraits[static_cast<size_t>(dtype)].bits; }

void append(std::string& text, DType dtype) { text += kTraits[static_cast<size_t>(dtype)].name; }

}  // namespace sporeling
