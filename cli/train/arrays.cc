#include <algorithm>
#include <memory>

#include "../array_rows.h"
#include "../input_arguments.h"
#include "../text.h"
#include "examples.h"

namespace sporeling::cli {

Examples examples_in_arrays(const std::vector<Port>& ports, const std::vector<std::string>& inputs,
                            const std::string& labels) {
  std::vector<std::string> paths = choose_files(ports, inputs);
  paths.push_back(labels);
  const auto arrays = std::make_shared<std::vector<Array>>();
  Examples examples;
  for (size_t i = 0; i < paths.size(); ++i) {
    Array& array = arrays->emplace_back(read_npy(paths[i]));
    if (array.shape.empty() || array.bytes.empty())
      fail("{} has no rows of numbers: it is {}", quote(paths[i]), type_text(array.type, array.shape));
    if (i == 0) examples.count = array.shape[0];
    if (array.shape[0] != examples.count)
      fail("{} has {}, but {} has {}", quote(paths[0]), counted(examples.count, "row"), quote(paths[i]),
           array.shape[0]);
    if (i == ports.size()) break;
    adopt_type(array, ports[i].type, paths[i]);
    Port any_batch = ports[i];
    if (!any_batch.shape.empty() && !has_open_rank(any_batch.shape)) any_batch.shape[0] = -1;
    require_fit(any_batch, array.type, array.shape, quote(paths[i]));
    examples.row_shapes.emplace_back(array.shape.begin() + 1, array.shape.end());
  }
  examples.open = [arrays](std::vector<int64_t> rows, int64_t size) {
    return [arrays, rows = std::move(rows), size, done = int64_t{0}]() mutable {
      const std::span<const int64_t> own = std::span(rows).subspan(done, std::min(size, std::ssize(rows) - done));
      done += size;
      Batch batch = {{}, rows_of(arrays->back(), own)};
      for (size_t i = 0; i + 1 < arrays->size(); ++i) batch.inputs.push_back(rows_of((*arrays)[i], own));
      return batch;
    };
  };
  return examples;
}

}  // namespace sporeling::cli
