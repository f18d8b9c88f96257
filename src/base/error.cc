#include "base/error.h"

namespace sporeling {
namespace {

std::string without_controls(std::string_view message) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text;
  for (size_t i = 0; i < message.size(); ++i) {
    // The second range of controls is C2 80 to C2 9F in UTF-8.
    const bool is_high = message[i] == '\xC2' && i + 1 < message.size() && (message[i + 1] & 0xE0) == 0x80;
    const auto code = static_cast<unsigned char>(message[is_high ? ++i : i]);
    if (is_high || code == 0x7F || (code < ' ' && code != '\n' && code != '\t')) {
      text += {'\\', 'x', kDigits[code / 16], kDigits[code % 16]};
    } else {
      text += message[i];
    }
  }
  return text;
}

}  // namespace

Error::Error(Fault fault, const std::string& message) : std::runtime_error(without_controls(message)), fault_(fault) {}

void throw_error(Fault fault, const std::string& message) { throw Error(fault, message); }

}  // namespace sporeling
