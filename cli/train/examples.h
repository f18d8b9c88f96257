// What `sporeling train` learns from.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "../loaded_model.h"
#include "../preparation.h"

namespace sporeling::cli {

struct Batch {
  std::vector<mindspore::MSTensor> inputs;
  mindspore::MSTensor labels;
};

struct Examples {
  /// Gives the next batch. It is called only while there are rows left, of which the last may be too few for a whole
  /// one.
  using Reader = std::function<Batch()>;

  int64_t count = 0;
  std::vector<Shape> row_shapes;     ///< Of each input, without the batch's axis.
  std::vector<std::string> classes;  ///< Their names, if they have any.
  /// Starts on these rows, in batches of that size.
  std::function<Reader(std::vector<int64_t> rows, int64_t batch)> open;
};

/// `inputs` are [NAME=]FILE arguments. Every file has a row for each example.
Examples examples_in_arrays(const std::vector<Port>& ports, const std::vector<std::string>& inputs,
                            const std::string& labels);

/// Each subfolder has the images of one class. Images are read as they are needed.
Examples examples_in_folder(const Port& port, const std::string& folder, const Preparation& preparation);

}  // namespace sporeling::cli
