#include "data/sources/row_index.h"

#include <unistd.h>

#include <cstring>

#include "base/text_file.h"
#include "data/text/lines.h"

namespace sporeling::data {
namespace {

using mindspore::dataset::ShuffleMode;

void require_success(bool succeeded, std::string_view action, const std::string& path) {
  if (!succeeded) fail(Fault::kFile, "cannot ", action, " '", path, "': ", std::strerror(errno));
}

std::shared_ptr<std::FILE> owned(std::FILE* file, std::string_view action, const std::string& path) {
  require_success(file != nullptr, action, path);
  return {file, std::fclose};
}

}  // namespace

Names Selection::files_among(Names paths) const {
  check(!paths.empty(), "there are no files");
  check(limit >= 0, "the number of samples is negative");
  within(shuffle, 0, 5, "the shuffle mode");
  within(shard, 0, within(shards, 1, kLargest, "the number of shards") - 1, "the shard");
  std::ranges::sort(paths);
  if (shards_rows) return paths;
  check(shard < std::ssize(paths), "shard ", shard, " has none of the ", paths.size(), " files");
  Names own;
  for (size_t i = shard; i < paths.size(); i += shards) own.push_back(paths[i]);
  return own;
}

std::FILE* RowIndex::open(const std::string& path, const std::function<void(std::FILE*)>& unpack) {
  files_.push_back({path, size()});
  if (!unpack) return (scanned_ = owned(std::fopen(path.c_str(), "rbe"), "open", path)).get();
  if (!spool_) spool_ = owned(std::tmpfile(), "make a temporary file for", path);
  std::FILE* spool = spool_.get();
  fseeko(spool, 0, SEEK_END);
  const int64_t start = files_.back().spooled_at.emplace(ftello(spool));
  unpack(spool);
  require_success(fseeko(spool, start, SEEK_SET) == 0 && std::ferror(spool) == 0, "write a temporary file for", path);
  return spool;
}

void RowIndex::add(int64_t offset, int64_t size) {
  rows_.emplace_back(files_.back().spooled_at.value_or(0) + offset, size);
}

int64_t RowIndex::scan_lines(const std::string& path, const std::function<void(int64_t, const std::string&)>& visit) {
  const FileBytes source(path);
  const auto decode = [&](std::FILE* spool) { std::fputs(read_text(source).c_str(), spool); };
  std::FILE* file = is_utf16(source.copy(0, 4)) ? open(path, decode) : open(path);
  std::string line;
  for (int64_t offset = 0, number = 1;; offset += std::ssize(line), ++number) {
    line.clear();
    for (int byte = 0; byte != '\n' && byte != '\r' && (byte = getc_unlocked(file)) != EOF;)
      line += static_cast<char>(byte);
    if (line.ends_with('\r')) {
      const int next = getc_unlocked(file);
      if (next == '\n')
        line += '\n';
      else
        std::ungetc(next, file);
    }
    require_success(std::ferror(file) == 0, "read", path);
    if (line.empty()) return offset;
    expect_utf8_line(line, path, number);
    visit(offset, read_text(FileBytes(std::as_bytes(std::span(line)), path)));
  }
}

const RowIndex::File& RowIndex::file_of(int64_t row) const {
  return *std::prev(std::ranges::upper_bound(files_, row, {}, &File::first_row));
}

std::string RowIndex::bytes(int64_t row) const {
  const File& file = file_of(row);
  const auto source = file.spooled_at ? spool_ : owned(std::fopen(file.path.c_str(), "rbe"), "open", file.path);
  const auto [offset, size] = rows_[row];
  std::string content(size, 0);
  expect(pread(fileno(source.get()), content.data(), size, offset) == size,
         "the file has been cut since it was opened");
  return content;
}

std::vector<int64_t> RowIndex::order(const Selection& selection, Random random) const {
  const bool shards = selection.shards_rows;
  const int64_t count = shards ? (size() + selection.shards - 1) / selection.shards : size();
  std::vector<int64_t> rows(count);
  for (int64_t i = 0; i < count; ++i) rows[i] = shards ? (selection.shard * count + i) % size() : i;
  if (selection.shuffle != ShuffleMode::kFalse && selection.shuffle != ShuffleMode::kFiles)
    std::shuffle(rows.begin(), rows.end(), random);
  if (selection.shuffle == ShuffleMode::kFiles || selection.shuffle == ShuffleMode::kInfile) {
    const std::vector<int64_t> ranks = random.permutation(std::ssize(files_));
    std::ranges::stable_sort(rows, {}, [&](int64_t row) {
      const int64_t file = &file_of(row) - files_.data();
      return selection.shuffle == ShuffleMode::kFiles ? ranks[file] : file;
    });
  }
  if (selection.limit != 0 && selection.limit < count) rows.resize(selection.limit);
  return rows;
}

Node RowIndex::into_node(const Names& columns, const Selection& selection,
                         std::function<Row(const std::string&)> parse) && {
  check(size() > 0, "there are no rows in '", files_[0].path, "'");
  scanned_.reset();
  const auto index = std::make_shared<const RowIndex>(std::move(*this));
  const auto parser = std::make_shared<decltype(parse)>(std::move(parse));
  const auto start = [=](const Pass& pass) -> Stream {
    return [=, rows = index->order(selection, pass.random), run = pass.run,
            position = size_t{0}]() mutable -> std::optional<Sample> {
      if (position == rows.size() || run->is_stopped) return std::nullopt;
      const int64_t row = rows[position++];
      const File& file = index->file_of(row);
      const std::string origin = concat(file.path, ", row ", row - file.first_row + 1);
      return Sample{
          [index, parser, row, origin] { return naming(origin, [&] { return (*parser)(index->bytes(row)); }); },
          origin};
    };
  };
  return {columns, start, std::ssize(index->order(selection, Random(0)))};
}

}  // namespace sporeling::data
