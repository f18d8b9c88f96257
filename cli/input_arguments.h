#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "loaded_model.h"
#include "npy.h"

// Matches `--input` and `--shape` arguments to a model's inputs. Named arguments go to their inputs, and the others to
// the inputs that are left, in order.

namespace sporeling::cli {

/// A path for each input, from [NAME=]FILE arguments.
std::vector<std::string> choose_files(const std::vector<Port>& inputs, const std::vector<std::string>& arguments,
                                      std::string_view flag = "-i");

/// `source` names what has that type and shape, for the message.
void require_fit(const Port& input, mindspore::DataType type, const Shape& shape, std::string_view source);

using ReadInput = std::function<Array(const std::string& path, const Port& input)>;

/// Reads the files of the [NAME=]FILE arguments into the model's inputs, giving sizes to their dynamic extents. They
/// are .npy files, unless there is a `read`.
void load_inputs(LoadedModel& model, const std::vector<std::string>& arguments, const ReadInput& read = nullptr);

struct ShapeArgument {
  std::optional<std::string> name;
  Shape shape;
};

/// Reads [NAME=]D0,D1,... or [NAME=]D0xD1x..., and returns nothing for any other text.
std::optional<ShapeArgument> parse_shape_argument(std::string_view argument);

/// The shape that is given for each input, if any. Unnamed shapes may skip the static inputs, and a single one serves
/// all the dynamic inputs that are left.
std::vector<std::optional<Shape>> match_shapes(const std::vector<Port>& inputs,
                                               const std::vector<ShapeArgument>& arguments);

/// Resizes the model's inputs. A dynamic extent with no argument becomes 1, with a note on standard error.
void size_inputs(LoadedModel& model, const std::vector<ShapeArgument>& arguments);

}  // namespace sporeling::cli
