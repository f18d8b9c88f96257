#include "data/pipeline/node.h"

#include <set>

namespace mindspore::dataset {

class DatasetNode : public sporeling::data::Deferred<sporeling::data::Node> {
  using Deferred::Deferred;
};

}  // namespace mindspore::dataset

namespace sporeling::data {
namespace {

void check_distinct(const Names& names) {
  std::set<std::string_view> seen;
  for (const std::string& name : names) check(seen.insert(name).second, "the column '", name, "' comes twice");
}

}  // namespace

std::vector<size_t> Node::positions_of(const Names& names) const {
  check_distinct(names);
  std::vector<size_t> positions;
  for (const std::string& name : names) {
    positions.push_back(std::ranges::find(columns, name) - columns.begin());
    check(positions.back() < columns.size(), "there is no column '", name, "'");
  }
  return positions;
}

Stream Node::open_settled(const Pass& pass) const {
  return pass.run->errors == ErrorSamplesMode::kReturn ? open(pass) : made(open(pass), *pass.run);
}

Row select(const Row& row, const std::vector<size_t>& positions) {
  Row selected(positions.size());
  std::ranges::transform(positions, selected.begin(), [&](size_t position) { return row[position]; });
  return selected;
}

DatasetPointer dataset(std::string_view name, const std::function<Node()>& make) {
  return std::make_shared<mindspore::dataset::Dataset>(std::make_shared<mindspore::dataset::DatasetNode>(name, [&] {
    Node node = make();
    check(!node.columns.empty(), "there are no columns");
    check_distinct(node.columns);
    return node;
  }));
}

const Node& node_of(const mindspore::dataset::Dataset* dataset) {
  return non_null(non_null(dataset, "a data set").IRNode().get(), "a data set").get();
}

}  // namespace sporeling::data
