#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "../input_arguments.h"

// What MindSpore Lite's tools share: flags of the form --name=value.

namespace sporeling::cli {

struct Flag {
  std::string_view name;
  std::string_view fallback;
  std::string_view help;
  /// If set, it cannot be honoured: any other value than the fallback fails with this advice.
  std::string_view advice;
};

class Flags {
 public:
  explicit Flags(std::map<std::string, std::string, std::less<>> values) : values_(std::move(values)) {}

  /// These fail, and name the flag, if its value is not of their kind.
  const std::string& string(std::string_view name) const { return values_.find(name)->second; }
  const std::string& required(std::string_view name) const;
  const std::string& one_of(std::string_view name, const std::vector<std::string>& choices) const;
  bool is_set(std::string_view name) const;
  double real(std::string_view name) const;
  int integer(std::string_view name, int least, int most) const;
  /// "1,2,3".
  Shape integers(std::string_view name, std::string_view value) const;
  /// "a:1,2;b:3,4". A name may lack the prefix that MindIR gives it.
  std::vector<ShapeArgument> named_shapes(std::string_view name, const std::vector<Port>& inputs) const;

 private:
  std::map<std::string, std::string, std::less<>> values_;
};

/// The parts between any of `separators`, but for empty ones.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

/// Parses the arguments, and calls `run`. A failure is printed, and then what `failure_line` gives, and the exit status
/// is upstream's.
int run_tool(int argc, char** argv, const std::string& description, std::span<const Flag> flags,
             const std::function<void(const Flags&)>& run, const std::function<std::string()>& failure_line);

/// The same for a benchmark. `run` also gets the name of the model's file, which follows `title` in a failure's line.
int run_benchmark(int argc, char** argv, const std::string& description, std::span<const Flag> flags,
                  std::string_view title, const std::function<void(const Flags&, const std::string&)>& run);

}  // namespace sporeling::cli
