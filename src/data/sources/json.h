#pragma once

#include <nlohmann/json.hpp>

#include "data/text/lines.h"

namespace sporeling::data {

using Json = nlohmann::json;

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
