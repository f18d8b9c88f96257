#pragma once

#include <nlohmann/json.hpp>

#include <cmath>
#include <limits>

#include "data/text/lines.h"

namespace sporeling::data {

template <typename T, typename = void>
struct JsonConversion : nlohmann::adl_serializer<T> {};

/// The library would cast a number that does not fit, which wraps it or is undefined. A fraction is still dropped.
template <typename T>
struct JsonConversion<T, std::enable_if_t<std::is_integral_v<T> && sizeof(T) >= sizeof(int32_t)>>
    : nlohmann::adl_serializer<T> {
  static void from_json(const auto& json, T& result) {
    if (json.is_number_float() || (json.is_number() && sizeof(T) < sizeof(int64_t))) {
      const double number = std::trunc(json.template get<double>());
      if (number < static_cast<double>(std::numeric_limits<T>::min()) ||
          number >= std::ldexp(1.0, std::numeric_limits<T>::digits))
        fail(Fault::kInvalidInput, "the number ", json.dump(), " is out of range");
    }
    nlohmann::adl_serializer<T>::from_json(json, result);
  }
};

using Json = nlohmann::basic_json<std::map, std::vector, std::string, bool, int64_t, uint64_t, double, std::allocator,
                                  JsonConversion>;

/// Runs `action`, whose errors, the JSON library's too, then begin with `place`.
template <typename Action>
auto reading_json(std::string_view place, const Action& action) {
  return naming(place, [&] {
    try {
      return action();
    } catch (const Json::exception& error) {
      const std::string_view message = error.what();
      fail(Fault::kInvalidInput, message.substr(message.find(' ') + 1));  // After the library's number for it.
    }
  });
}

}  // namespace sporeling::data
