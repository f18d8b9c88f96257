#pragma once

#include <map>

#include "data/pipeline/stream.h"
#include "include/dataset/datasets.h"

namespace sporeling::data {

using Names = std::vector<std::string>;
using DatasetPointer = std::shared_ptr<mindspore::dataset::Dataset>;

/// A data set. An operation copies its input's, and replaces what it changes.
struct Node {
  Names columns;
  std::function<Stream(const Pass&)> open;
  std::optional<int64_t> size;  ///< None where only reading tells.
  int64_t class_count = -1;
  std::map<std::string, int32_t> class_names;
  int64_t batch_size = 1;
  int64_t repeats = 1;
  int workers = 0;  ///< 0 for the configuration's.

  /// Fails on a name that it does not have, or that is given twice.
  std::vector<size_t> positions_of(const Names& names) const;
  /// Opens it so that each sample is one that will be delivered, which matters to whoever counts or pairs them.
  Stream open_settled(const Pass& pass) const;
};

Row select(const Row& row, const std::vector<size_t>& positions);

/// `make`'s errors begin with `name`, and wait until the data set is used.
DatasetPointer dataset(std::string_view name, const std::function<Node()>& make);
/// Fails if it is null or could not be made.
const Node& node_of(const mindspore::dataset::Dataset* dataset);

}  // namespace sporeling::data
