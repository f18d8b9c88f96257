#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace fuzz {

/// How inputs are built, which decides how they are best changed.
enum class Structure { kBytes, kProtobuf, kFlatBuffer };

/// A reader. It may accept its input or refuse it, and nothing else.
struct Target {
  std::string_view name;
  void (*read)(std::string_view input);
  Structure structure = Structure::kBytes;
};

std::vector<Target> model_targets();
std::vector<Target> tool_targets();
std::vector<Target> data_targets();
void make_calls(std::string_view input);

/// The same input always makes the same choices.
class Dice {
 public:
  explicit Dice(size_t seed) : engine_(seed) {}
  explicit Dice(std::string_view input) : Dice(std::hash<std::string_view>()(input)) {}

  size_t below(size_t limit) { return engine_() / 16 % limit; }
  bool one_in(size_t count) { return below(count) == 0; }
  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

 private:
  std::minstd_rand engine_;
};

/// This process's own, which it removes when it ends.
const std::string& folder();
/// Writes a file in that folder, and returns its path.
std::string put(const std::string& name, std::string_view content);
/// A file of the oldest release.
std::string released(const std::string& name);

}  // namespace fuzz
