#include "input_arguments.h"

#include <unistd.h>

#include <algorithm>
#include <charconv>

#include "npy.h"
#include "text.h"

namespace sporeling::cli {
namespace {

std::string describe(const std::vector<Port>& inputs) {
  if (inputs.empty()) return "the model has no inputs";
  std::string list = text("the model has {}:", counted(inputs.size(), "input"));
  for (const Port& input : inputs) list += text("\n  {} {}", quote(input.name), type_text(input.type, input.shape));
  return list;
}

std::optional<size_t> find_input(const std::vector<Port>& inputs, std::string_view name) {
  const auto found = std::find_if(inputs.begin(), inputs.end(), [&](const Port& input) { return input.name == name; });
  return found == inputs.end() ? std::nullopt : std::optional<size_t>(found - inputs.begin());
}

template <typename Value>
void assign_once(std::optional<Value>& slot, const Value& value, const Port& input) {
  if (slot) fail("input {} is given twice", quote(input.name));
  slot = value;
}

template <typename Value>
std::vector<size_t> unassigned(const std::vector<std::optional<Value>>& slots) {
  std::vector<size_t> indices;
  for (size_t i = 0; i < slots.size(); ++i) {
    if (!slots[i]) indices.push_back(i);
  }
  return indices;
}

bool exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

struct FileArgument {
  std::optional<size_t> input;
  std::string path;
};

/// Where more than one '=' ends an input's name, the longest name whose file exists wins.
FileArgument split_file_argument(const std::vector<Port>& inputs, const std::string& argument) {
  FileArgument best{std::nullopt, argument};
  for (size_t at = argument.find('='); at != std::string::npos; at = argument.find('=', at + 1)) {
    const FileArgument reading{find_input(inputs, std::string_view(argument).substr(0, at)), argument.substr(at + 1)};
    if (reading.input && (!best.input || exists(reading.path) || !exists(best.path))) best = reading;
  }
  if (!best.input && !exists(argument)) {
    fail("{} is neither a file that exists nor NAME=FILE with an input's name; {}", quote(argument), describe(inputs));
  }
  return best;
}

/// "--shape image=1,3,?,?".
std::string shape_option(const Port& input) {
  std::string extents = shape_text(input.shape);
  std::erase_if(extents, [](char c) { return c == '[' || c == ']' || c == ' '; });
  return text("--shape {}={}", printable(input.name), extents);
}

}  // namespace

std::vector<std::string> choose_files(const std::vector<Port>& inputs, const std::vector<std::string>& arguments,
                                      std::string_view flag) {
  std::vector<std::optional<std::string>> named(inputs.size());
  std::vector<std::string> unnamed;
  for (const std::string& argument : arguments) {
    const FileArgument file = split_file_argument(inputs, argument);
    if (file.input) {
      assign_once(named[*file.input], file.path, inputs[*file.input]);
    } else {
      unnamed.push_back(file.path);
    }
  }
  if (arguments.size() != inputs.size()) {
    fail("got {} ({}), but {}", counted(arguments.size(), "input file"), flag, describe(inputs));
  }
  std::vector<std::string> paths;
  paths.reserve(named.size());
  auto next = unnamed.begin();
  for (const auto& path : named) paths.push_back(path ? *path : *next++);
  return paths;
}

void require_fit(const Port& input, mindspore::DataType type, const Shape& shape, std::string_view source) {
  const auto fits = [](int64_t declared, int64_t given) { return declared < 0 || declared == given; };
  if (type != input.type || !(has_open_rank(input.shape) || std::ranges::equal(input.shape, shape, fits))) {
    fail("input {} must be {}, but {} is {}", quote(input.name), type_text(input.type, input.shape), source,
         type_text(type, shape));
  }
}

void load_inputs(LoadedModel& model, const std::vector<std::string>& arguments, const ReadInput& read) {
  const std::vector<Port>& inputs = model.declared_inputs();
  const std::vector<std::string> paths = choose_files(inputs, arguments);
  std::vector<Array> arrays;
  std::vector<Shape> shapes;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Array& array = arrays.emplace_back(read ? read(paths[i], inputs[i]) : read_npy(paths[i]));
    require_fit(inputs[i], array.type, array.shape, quote(paths[i]));
    shapes.push_back(array.shape);
  }
  model.resize(shapes);
  std::vector<mindspore::MSTensor> tensors = model.api().GetInputs();
  for (size_t i = 0; i < tensors.size(); ++i) {
    if (arrays[i].type == mindspore::DataType::kObjectTypeString) set_strings(tensors[i], arrays[i].strings);
    const std::string bytes = std::move(arrays[i].bytes);
    std::copy(bytes.begin(), bytes.end(), writable_bytes(tensors[i]).begin());
  }
}

std::optional<ShapeArgument> parse_shape_argument(std::string_view argument) {
  ShapeArgument parsed;
  if (const size_t equals = argument.rfind('='); equals != std::string_view::npos) {
    parsed.name = argument.substr(0, equals);
    argument.remove_prefix(equals + 1);
  }
  while (true) {
    const std::string_view digits = argument.substr(0, argument.find_first_of(",x"));
    int64_t extent = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), extent);
    if (error != std::errc() || end != digits.data() + digits.size() || extent < 0) return std::nullopt;
    parsed.shape.push_back(extent);
    if (digits.size() == argument.size()) return parsed;
    argument.remove_prefix(digits.size() + 1);
  }
}

std::vector<std::optional<Shape>> match_shapes(const std::vector<Port>& inputs,
                                               const std::vector<ShapeArgument>& arguments) {
  std::vector<std::optional<Shape>> given(inputs.size());
  std::vector<Shape> unnamed;
  for (const ShapeArgument& argument : arguments) {
    if (!argument.name) {
      unnamed.push_back(argument.shape);
    } else if (const auto index = find_input(inputs, *argument.name)) {
      assign_once(given[*index], argument.shape, inputs[*index]);
    } else {
      fail("--shape names {}, which is not an input; {}", quote(*argument.name), describe(inputs));
    }
  }
  if (!unnamed.empty()) {
    std::vector<size_t> left = unassigned(given);
    if (left.size() != unnamed.size()) std::erase_if(left, [&](size_t i) { return !is_dynamic(inputs[i].shape); });
    if (left.empty() || (unnamed.size() != left.size() && unnamed.size() != 1)) {
      fail("cannot match {} to inputs by position, so use --shape NAME=D0,D1,...; {}", counted(unnamed.size(), "shape"),
           describe(inputs));
    }
    for (size_t k = 0; k < left.size(); ++k) given[left[k]] = unnamed[k % unnamed.size()];
  }
  return given;
}

void size_inputs(LoadedModel& model, const std::vector<ShapeArgument>& arguments) {
  const std::vector<Port>& inputs = model.declared_inputs();
  const std::vector<std::optional<Shape>> given = match_shapes(inputs, arguments);
  std::vector<Shape> shapes;
  std::vector<std::string> missing;
  for (size_t i = 0; i < inputs.size(); ++i) {
    Shape& shape = shapes.emplace_back(given[i].value_or(inputs[i].shape));
    if (is_dynamic(shape)) missing.push_back(shape_option(inputs[i]));
    for (int64_t& extent : shape) extent = extent < 0 ? 1 : extent;
    require_fit(inputs[i], inputs[i].type, shape, "its --shape");
  }
  if (!missing.empty()) print_message(text("taking 1 for each ? in: {}", join(missing, " ")));
  model.resize(shapes);
}

}  // namespace sporeling::cli
