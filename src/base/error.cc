#include "base/error.h"

namespace sporeling {
namespace {

std::string without_nul(std::string_view message) {
  std::string text;
  for (const char& c : message) text += c == '\0' ? std::string_view("\\x00") : std::string_view(&c, 1);
  return text;
}

}  // namespace

Error::Error(Fault fault, const std::string& message) : std::runtime_error(without_nul(message)), fault_(fault) {}

}  // namespace sporeling
