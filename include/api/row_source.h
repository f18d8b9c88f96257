#pragma once

#include <functional>
#include <vector>

#include "include/api/status.h"
#include "include/api/types.h"

namespace mindspore {

/// What `Model::Train` reads batches from. Every `dataset::Dataset` is one.
class MS_API RowSource {
 public:
  /// Gives the next row, or an empty one at the end of an epoch. The call after that begins the next.
  using Reader = std::function<Status(std::vector<MSTensor>* row)>;

  virtual ~RowSource() = default;
  virtual Reader OpenRows() = 0;
};

}  // namespace mindspore
