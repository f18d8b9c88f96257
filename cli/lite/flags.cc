#include "flags.h"

#include <CLI/CLI.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <filesystem>

#include "../paths.h"
#include "../system.h"
#include "../text.h"

namespace sporeling::cli {
namespace {

constexpr int kFailure = 255;

template <typename T>
T parse_number(std::string_view name, std::string_view value) {
  T number = 0;
  const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), number);
  if (error != std::errc() || end != value.data() + value.size() || !std::isfinite(number))
    fail("--{} has {} where a number is due", name, quote(value));
  return number;
}

}  // namespace

const std::string& Flags::required(std::string_view name) const {
  if (string(name).empty()) fail("--{} is required", name);
  return string(name);
}

const std::string& Flags::one_of(std::string_view name, const std::vector<std::string>& choices) const {
  if (std::ranges::count(choices, string(name)) == 0) {
    fail("--{} must be {}, not {}", name, join({choices.begin() + (choices[0].empty() ? 1 : 0), choices.end()}, " or "),
         quote(string(name)));
  }
  return string(name);
}

bool Flags::is_set(std::string_view name) const { return one_of(name, {"true", "false"}) == "true"; }

double Flags::real(std::string_view name) const { return parse_number<double>(name, string(name)); }

int Flags::integer(std::string_view name, int least, int most) const {
  const auto number = parse_number<int64_t>(name, string(name));
  if (number < least || number > most) fail("--{} must be from {} to {}", name, least, most);
  return static_cast<int>(number);
}

Shape Flags::integers(std::string_view name, std::string_view value) const {
  Shape numbers;
  for (const std::string_view part : split(value, ", ")) numbers.push_back(parse_number<int64_t>(name, part));
  return numbers;
}

std::vector<ShapeArgument> Flags::named_shapes(std::string_view name, const std::vector<Port>& inputs) const {
  std::vector<ShapeArgument> shapes;
  for (const std::string_view part : split(string(name), ";")) {
    const size_t colon = part.rfind(':');
    if (colon == part.npos) fail("--{} must be of the form a:1,3,224,224;b:1,8, not {}", name, quote(part));
    std::string input(part.substr(0, colon));
    const auto found = std::ranges::find_if(inputs, [&](const Port& each) { return each.name.ends_with(":" + input); });
    if (found != inputs.end() && std::ranges::count(inputs, input, &Port::name) == 0) input = found->name;
    shapes.push_back({input, integers(name, part.substr(colon + 1))});
  }
  return shapes;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    const std::string_view part = text.substr(0, text.find_first_of(separators));
    if (!part.empty()) parts.push_back(part);
    text.remove_prefix(std::min(part.size() + 1, text.size()));
  }
  return parts;
}

int run_tool(int argc, char** argv, const std::string& description, std::span<const Flag> flags,
             const std::function<void(const Flags&)>& run, const std::function<std::string()>& failure_line) try {
  survive_file_size_limit();
  CLI::App app(description);
  app.allow_windows_style_options(false);
  std::map<std::string, std::string, std::less<>> values;
  for (const Flag& flag : flags) {
    std::string& value = values[std::string(flag.name)] = flag.fallback;
    const auto set = [&value, flag](const CLI::results_t& given) {
      const bool is_switch = flag.fallback == "false";
      value = !given.back().empty() ? given.back() : is_switch ? "true" : flag.fallback;
      return true;
    };
    app.add_option(text("--{}", flag.name), set,
                   flag.advice.empty() ? std::string(flag.help) : text("Not supported: {}", flag.advice))
        ->expected(0, 1)
        ->take_last()
        ->type_name(flag.fallback.empty() ? "" : text("[{}]", flag.fallback));
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success&) {
    print(app.help());
    return 0;
  }
  for (const Flag& flag : flags) {
    const std::string& value = values[std::string(flag.name)];
    if (!flag.advice.empty() && value != flag.fallback)
      fail("--{}={} is not supported: {}", flag.name, printable(value), flag.advice);
  }
  run(Flags(std::move(values)));
  return 0;
} catch (const std::exception& error) {
  print_message(error.what());
  std::puts(failure_line().c_str());
  return kFailure;
}

int run_benchmark(int argc, char** argv, const std::string& description, std::span<const Flag> flags,
                  std::string_view title, const std::function<void(const Flags&, const std::string&)>& run) {
  std::string name;
  const auto named_run = [&](const Flags& given) {
    run(given, name = printable(path_of(given.string("modelFile")).filename().string()));
  };
  return run_tool(argc, argv, description, flags, named_run,
                  [&] { return text("Run {} {} Failed : -1", title, name); });
}

}  // namespace sporeling::cli
