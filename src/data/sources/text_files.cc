#include <csv.h>

#include "base/text_file.h"
#include "data/sources/row_index.h"
#include "data/text/lines.h"

namespace sporeling::data {
namespace {

using namespace mindspore::dataset;

std::string text_of(const std::string& bytes) {
  std::string text = read_text(FileBytes(std::as_bytes(std::span(bytes))));
  if (text.ends_with('\n')) text.pop_back();
  return text;
}

/// Gathers one row at a time. Spaces round an unquoted field are dropped.
class CsvParser {
 public:
  explicit CsvParser(char delimiter) {
    csv_init(&parser_, CSV_REPALL_NL);
    csv_set_delim(&parser_, delimiter);
  }
  CsvParser(const CsvParser&) = delete;
  CsvParser& operator=(const CsvParser&) = delete;
  ~CsvParser() { csv_free(&parser_); }

  /// Takes a line without its end, and gives the fields unless a quoted one goes on.
  std::optional<Strings> feed(std::string line) {
    const auto on_field = [](void* text, size_t size, void* self) {
      static_cast<CsvParser*>(self)->fields_.emplace_back(static_cast<char*>(text), size);
    };
    const auto on_row = [](int, void* self) { static_cast<CsvParser*>(self)->is_whole_ = true; };
    line += '\n';
    if (csv_parse(&parser_, line.data(), line.size(), on_field, on_row, this) != line.size()) throw std::bad_alloc();
    return std::exchange(is_whole_, false) ? std::optional(std::exchange(fields_, {})) : std::nullopt;
  }

 private:
  csv_parser parser_ = {};
  Strings fields_;
  bool is_whole_ = false;
};

/// Spreadsheets end rows with empty fields where a cell was once used.
void drop_empty_tail(Strings& fields, size_t least) {
  while (fields.size() > least && fields.back().empty()) fields.pop_back();
}

/// Returns the names in its first row, if `has_header`.
Names scan_csv(RowIndex& index, const std::string& path, char delimiter, bool has_header) {
  CsvParser parser(delimiter);
  Names header;
  std::optional<int64_t> start;
  bool is_whole = false;
  bool is_kept = false;
  const auto finish = [&](int64_t end) {
    if (is_kept) index.add(*start, end - *start);
    start.reset();
  };
  const int64_t size = index.scan_lines(path, [&](int64_t offset, const std::string& line) {
    if (is_whole) finish(offset);
    is_whole = is_kept = false;
    if (offset == 0 && trimmed(line) == concat("sep=", std::string(1, delimiter))) return;
    if (!start) start = offset;
    std::optional<Strings> fields = parser.feed(text_of(line));
    if (!fields) return;
    is_whole = true;
    drop_empty_tail(*fields, 0);
    is_kept = !fields->empty() && !(has_header && header.empty());
    if (has_header && header.empty()) header = *fields;
  });
  if (is_whole) finish(size);
  expect(!start, "a quotation mark in '", path, "' is never closed");
  const size_t other = header.size() == 1 ? header[0].find_first_of(",;\t|=") : std::string::npos;
  expect(other == std::string::npos || header[0][other] == delimiter, "'", path, "' has the one column '",
         header.empty() ? "" : header[0], "', so its delimiter may be another; give that, or the columns' names");
  return header;
}

template <typename T>
T default_as(const CsvBase& column) {
  const auto* record = dynamic_cast<const CsvRecord<T>*>(&column);
  check(record != nullptr, "a default's value is not of its type");
  return record->value;
}

Tensor default_of(const std::shared_ptr<CsvBase>& column) {
  if (non_null(column.get(), "a default").type == STRING) return string_scalar(default_as<std::string>(*column));
  return column->type == INT ? tensor_of(DType::kI32, {}, std::vector{default_as<int>(*column)})
                             : tensor_of(DType::kF32, {}, std::vector{default_as<float>(*column)});
}

Row parse_csv(const std::string& bytes, char delimiter, const Names& names, Row row) {
  Strings fields = CsvParser(delimiter).feed(text_of(bytes)).value_or(Strings());
  drop_empty_tail(fields, names.size());
  expect(fields.size() == names.size(), "it has ", fields.size(), " fields, not ", names.size());
  for (size_t i = 0; i < row.size(); ++i) {
    if (fields[i].empty()) continue;
    row[i] = row[i].dtype() == DType::kString
                 ? string_scalar(fields[i])
                 : naming(names[i], [&] { return parse_number(fields[i], row[i].dtype()); });
  }
  return row;
}

}  // namespace
}  // namespace sporeling::data

namespace mindspore::dataset {

using namespace sporeling::data;

DatasetPointer TextFile(const Names& dataset_files, int64_t num_samples, ShuffleMode shuffle, int32_t num_shards,
                        int32_t shard_id, std::nullptr_t) {
  return sporeling::data::dataset("TextFile", [&] {
    const Selection selection = {num_samples, shuffle, num_shards, shard_id};
    RowIndex index;
    for (const std::string& path : selection.files_among(dataset_files)) {
      std::optional<int64_t> start;
      const auto finish = [&](int64_t end) {
        if (start) index.add(*start, end - *start);
      };
      finish(index.scan_lines(path, [&](int64_t offset, const std::string& line) {
        finish(offset);
        start = trimmed(line).empty() ? std::nullopt : std::optional(offset);
      }));
    }
    return std::move(index).into_node({"text"}, selection,
                                      [](const std::string& bytes) { return Row{string_scalar(text_of(bytes))}; });
  });
}

DatasetPointer CSV(const Names& dataset_files, char field_delim,
                   const std::vector<std::shared_ptr<CsvBase>>& column_defaults, const Names& column_names,
                   int64_t num_samples, ShuffleMode shuffle, int32_t num_shards, int32_t shard_id, std::nullptr_t) {
  return sporeling::data::dataset("CSV", [&] {
    check(field_delim != '"' && field_delim != '\r' && field_delim != '\n',
          "the delimiter cannot be a quotation mark or a line's end");
    const Selection selection = {num_samples, shuffle, num_shards, shard_id};
    RowIndex index;
    Names names = column_names;
    for (const std::string& path : selection.files_among(dataset_files)) {
      const Names header = scan_csv(index, path, field_delim, column_names.empty());
      if (names.empty()) names = header;
      expect(header.empty() || header == names, "the columns of '", path, "' are not those of the files before it");
    }
    check(!names.empty(), "there are no rows in '", dataset_files[0], "'");
    check(column_defaults.empty() || column_defaults.size() == names.size(), "there are ", column_defaults.size(),
          " defaults for ", names.size(), " columns",
          names.empty() ? "" : ", of which the first is '" + names[0] + "'");
    Row defaults(names.size(), string_scalar(""));
    std::ranges::transform(column_defaults, defaults.begin(), default_of);
    return std::move(index).into_node(
        names, selection, [=](const std::string& bytes) { return parse_csv(bytes, field_delim, names, defaults); });
  });
}

}  // namespace mindspore::dataset
