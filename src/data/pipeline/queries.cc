#include "data/pipeline/node.h"

namespace mindspore::dataset {

using namespace sporeling::data;

namespace {

template <typename Kind>
std::shared_ptr<Kind> launched(const Dataset& dataset, int32_t epochs) {
  return value_or(std::shared_ptr<Kind>(), [&] {
    const auto iterator = std::make_shared<Kind>();
    return iterator->BuildAndLaunchTree(std::make_shared<Dataset>(dataset.IRNode()), epochs) ? iterator : nullptr;
  });
}

MSTensorVec first_row(const Dataset& dataset) {
  MSTensorVec row;
  if (const auto rows = launched<PullIterator>(dataset, 1)) rows->GetNextRow(&row);
  return row;
}

}  // namespace

std::shared_ptr<Iterator> Dataset::CreateIterator(int32_t num_epochs) { return launched<Iterator>(*this, num_epochs); }

std::shared_ptr<PullIterator> Dataset::CreatePullBasedIterator() { return launched<PullIterator>(*this, -1); }

RowSource::Reader Dataset::OpenRows() {
  const std::shared_ptr<Iterator> rows = CreateIterator();
  return [rows, failure = LastError()](MSTensorVec* row) { return rows ? rows->GetNextRow(row) : failure; };
}

int64_t Dataset::GetDatasetSize(bool /*estimate*/) {
  return value_or<int64_t>(-1, [&] {
    const Node& node = node_of(this);
    if (node.size) return *node.size;
    Run run = {.workers = config::get_num_parallel_workers(), .only_counts = true};
    int64_t count = 0;
    for (const Stream rows = node.open({&run, Random(config::get_seed()).branch(0)}); rows();) ++count;
    return count;
  });
}

std::vector<DataType> Dataset::GetOutputTypes() {
  std::vector<DataType> types;
  for (const MSTensor& column : first_row(*this)) types.push_back(column.DataType());
  return types;
}

std::vector<std::vector<int64_t>> Dataset::GetOutputShapes() {
  std::vector<std::vector<int64_t>> shapes;
  for (const MSTensor& column : first_row(*this)) shapes.push_back(column.Shape());
  return shapes;
}

int64_t Dataset::GetBatchSize() {
  return value_or<int64_t>(-1, [&] { return node_of(this).batch_size; });
}

int64_t Dataset::GetRepeatCount() {
  return value_or<int64_t>(0, [&] { return node_of(this).repeats; });
}

int64_t Dataset::GetNumClasses() {
  return value_or<int64_t>(-1, [&] { return node_of(this).class_count; });
}

Dataset::Names Dataset::GetColumnNames() {
  return value_or(Names(), [&] { return node_of(this).columns; });
}

std::vector<std::pair<std::string, std::vector<int32_t>>> Dataset::GetClassIndexing() {
  std::vector<std::pair<std::string, std::vector<int32_t>>> classes;
  status_of([&] {
    for (const auto& [name, label] : node_of(this).class_names) classes.emplace_back(name, std::vector{label});
  });
  return classes;
}

std::shared_ptr<Dataset> Dataset::SetNumWorkers(int32_t num_workers) {
  return value_or(std::shared_ptr<Dataset>(), [&] {
    within(num_workers, 1, 1024, "the number of workers");
    const auto with_workers = [&] {
      Node node = node_of(this);
      node.workers = num_workers;
      return node;
    };
    node_ = sporeling::data::dataset({}, with_workers)->node_;
    return shared_from_this();
  });
}

}  // namespace mindspore::dataset
