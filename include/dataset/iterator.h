#pragma once

#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "include/api/status.h"
#include "include/api/types.h"
#include "include/dataset/constants.h"

namespace mindspore {
namespace dataset {

class Dataset;

using MSTensorMap = std::unordered_map<std::string, MSTensor>;
using MSTensorVec = std::vector<MSTensor>;

/// Reads a data set's rows, for one thread at a time. The data set may go before it does.
class DATASET_API Iterator {
 public:
  Iterator();
  virtual ~Iterator();

  /// Starts anew, on `num_epochs` epochs or on endless ones for -1.
  virtual Status BuildAndLaunchTree(const std::shared_ptr<Dataset>& ds, int32_t num_epochs);

  /// An empty row ends an epoch, and the next call starts the following one. A call past the last epoch fails.
  Status GetNextRow(MSTensorMap* row);
  virtual Status GetNextRow(MSTensorVec* row);

  /// How many bad samples have been skipped or replaced, those that were only read ahead included.
  int64_t GetErrorCount() const;

  /// Ends the workers, and frees what they read ahead.
  void Stop();

  /// Goes over one epoch. A failure ends the loop, with its cause in `LastError`.
  class RowCursor {
   public:
    explicit RowCursor(Iterator* rows) : rows_(rows) { ++*this; }

    RowCursor& operator++() {
      if (rows_ != nullptr && (!rows_->GetNextRow(&row_) || row_.empty())) rows_ = nullptr;
      return *this;
    }
    MSTensorMap& operator*() { return row_; }
    MSTensorMap* operator->() { return &row_; }
    bool operator!=(const RowCursor& other) const { return rows_ != other.rows_; }

   private:
    Iterator* rows_;
    MSTensorMap row_;
  };

  RowCursor begin() { return RowCursor(this); }
  RowCursor end() { return RowCursor(nullptr); }

 protected:
  Status Launch(const std::shared_ptr<Dataset>& ds, int32_t num_epochs, bool has_workers);

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

/// Gives the same rows, but has no workers: each is made on the caller's thread, when it is asked for.
class DATASET_API PullIterator : public Iterator {
 public:
  Status BuildAndLaunchTree(const std::shared_ptr<Dataset>& ds, int32_t num_epochs) override;

  /// Appends `num_rows` rows, or fewer if the epoch ends.
  Status GetRows(int32_t num_rows, std::vector<MSTensorVec>* row);
};

}  // namespace dataset
}  // namespace mindspore
