#include "data/core/boundary.h"
#include "data/pipeline/node.h"

namespace mindspore::dataset {

using namespace sporeling::data;

struct Iterator::Impl {
  Impl() = default;
  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;
  ~Impl() { run.is_stopped = true; }

  void open() { rows = made(node.open({&run, Random(seed).branch(epoch), epoch}), run); }

  /// Empty at the end of an epoch.
  Row next() {
    check(!run.is_stopped, "the iterator has been stopped");
    check(static_cast<int64_t>(epoch) != epochs, "all ", epochs, " epochs have been read");
    if (!rows) open();
    if (const std::optional<Sample> sample = rows()) return sample->make();
    rows = nullptr;
    ++epoch;
    return {};
  }

  Node node;
  uint64_t seed = config::get_seed();
  uint64_t epoch = 0;
  int64_t epochs = -1;
  Run run;
  Stream rows;  ///< Its workers use `run`.
};

Iterator::Iterator() = default;
Iterator::~Iterator() = default;

Status Iterator::Launch(const std::shared_ptr<Dataset>& ds, int32_t num_epochs, bool has_workers) {
  return status_of([&] {
    auto impl = std::make_unique<Impl>();
    impl->node = node_of(ds.get());
    if (num_epochs != -1) impl->epochs = within(num_epochs, 1, INT32_MAX, "the number of epochs");
    if (has_workers)
      impl->run.workers = impl->node.workers != 0 ? impl->node.workers : config::get_num_parallel_workers();
    impl->run.prefetch = config::get_prefetch_size();
    impl->run.errors = config::get_error_samples_mode();
    impl->open();
    impl_ = std::move(impl);
  });
}

Status Iterator::BuildAndLaunchTree(const std::shared_ptr<Dataset>& ds, int32_t num_epochs) {
  return Launch(ds, num_epochs, true);
}

Status PullIterator::BuildAndLaunchTree(const std::shared_ptr<Dataset>& ds, int32_t num_epochs) {
  return Launch(ds, num_epochs, false);
}

Status Iterator::GetNextRow(MSTensorVec* row) {
  return status_of([&] {
    non_null(row, "the row").clear();
    const Row columns = non_null(impl_.get(), "the iterator's data set").next();
    for (size_t i = 0; i < columns.size(); ++i) row->push_back(give(columns[i], impl_->node.columns[i]));
  });
}

Status Iterator::GetNextRow(MSTensorMap* row) {
  MSTensorVec columns;
  if (Status status = status_of([&] { non_null(row, "the row").clear(); }); !status) return status;
  if (Status status = GetNextRow(&columns); !status) return status;
  return status_of([&] {
    for (const MSTensor& column : columns) row->emplace(column.Name(), column);
  });
}

Status PullIterator::GetRows(int32_t num_rows, std::vector<MSTensorVec>* row) {
  Status status = status_of([&] { non_null(row, "the list of rows"); });
  for (MSTensorVec columns; status && num_rows > 0; --num_rows) {
    if (status = GetNextRow(&columns); columns.empty()) break;
    status = status_of([&] { row->push_back(columns); });
  }
  return status;
}

int64_t Iterator::GetErrorCount() const { return impl_ ? impl_->run.error_count.load() : 0; }

void Iterator::Stop() {
  if (!impl_) return;
  impl_->run.is_stopped = true;
  impl_->rows = nullptr;
}

}  // namespace mindspore::dataset
