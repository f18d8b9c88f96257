#pragma once

#include <cstdio>

#include "data/pipeline/node.h"

namespace sporeling::data {

/// Which of the rows in a list of files a source gives, and in what order.
struct Selection {
  int64_t limit;
  mindspore::dataset::ShuffleMode shuffle;
  int32_t shards;
  int32_t shard;
  bool shards_rows = false;  ///< And not whole files.

  /// Those that it reads, in the order of their names.
  Names files_among(Names paths) const;
};

/// Where each row lies in a list of files, so that rows are read when they are wanted, in any order.
class RowIndex {
 public:
  /// Starts the next file, and gives it for one scan. With `unpack`, what that writes to a temporary file is read
  /// instead.
  std::FILE* open(const std::string& path, const std::function<void(std::FILE*)>& unpack = nullptr);
  /// `offset` counts from the start of the present file.
  void add(int64_t offset, int64_t size);

  /// Opens a text file, and calls `visit` with the offset and the text of each line, its end included.
  /// Returns the offset after the last.
  int64_t scan_lines(const std::string& path,
                     const std::function<void(int64_t offset, const std::string& line)>& visit);

  int64_t size() const { return std::ssize(rows_); }
  std::string bytes(int64_t row) const;

  Node into_node(const Names& columns, const Selection& selection,
                 std::function<Row(const std::string& bytes)> parse) &&;

 private:
  struct File {
    std::string path;
    int64_t first_row;
    std::optional<int64_t> spooled_at;
  };

  const File& file_of(int64_t row) const;
  std::vector<int64_t> order(const Selection& selection, Random random) const;

  std::vector<File> files_;
  std::vector<std::pair<int64_t, int64_t>> rows_;
  std::shared_ptr<std::FILE> scanned_;
  std::shared_ptr<std::FILE> spool_;
};

}  // namespace sporeling::data
