#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "loaded_model.h"

// Matches `--input` and `--shape` arguments to a model's inputs. Named arguments go to their inputs, and the others to
// the inputs that are left, in order.

namespace sporeling::cli {

/// Reads the files of the [NAME=]FILE arguments into the model's inputs, giving sizes to their dynamic extents.
void load_inputs(LoadedModel& model, const std::vector<std::string>& arguments);

struct ShapeArgument {
  std::optional<std::string> name;
  Shape shape;
};

/// Reads [NAME=]D0,D1,... or [NAME=]D0xD1x..., and returns nothing for any other text.
std::optional<ShapeArgument> parse_shape_argument(std::string_view argument);

struct InputShapes {
  std::vector<Shape> shapes;  ///< A static one for each input.
  bool assumed = false;       ///< Whether some dynamic extent had no argument, and was taken as 1.
};

/// Unnamed shapes may skip the static inputs, and a single one serves all the dynamic inputs that are left.
InputShapes choose_shapes(const std::vector<Port>& inputs, const std::vector<ShapeArgument>& arguments);

/// Tells the user how to size the dynamic inputs: "--shape image=1,3,?,?".
std::string shape_advice(const std::vector<Port>& inputs);

}  // namespace sporeling::cli
