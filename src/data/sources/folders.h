#pragma once

#include <filesystem>

#include "data/pipeline/sampling.h"

namespace sporeling::data {

namespace fs = std::filesystem;

/// The names of its subfolders, or of the rest, in the order of their bytes and without hidden ones.
Names entries_of(const fs::path& folder, bool wants_folders);

/// In either case.
bool has_extension(const fs::path& file, const std::string& extension);

/// `folder / name`, for a name from an annotation, which may not lead out of it. A link there may.
fs::path inside(const fs::path& folder, const std::string& name);

/// The file's bytes, or its pixels as RGB.
Tensor image_column(const std::string& path, bool decodes);

/// A column with a row for each value.
Tensor column_of(const std::vector<uint32_t>& values);

/// Numbers the names that were `found`, in order, unless `given` does.
std::map<std::string, int32_t> number_classes(std::map<std::string, int32_t> found,
                                              const std::map<std::string, int32_t>& given);

/// A table with a row for each entry, which has the `path` of its file.
template <typename Entry, typename Make>
Table table_of(Names columns, std::vector<Entry> entries, Make make) {
  Table table = {std::move(columns), std::ssize(entries)};
  const auto shared = std::make_shared<const std::pair<std::vector<Entry>, Make>>(std::move(entries), std::move(make));
  table.sample = [shared](int64_t index) {
    return Sample{[shared, index] { return shared->second(shared->first[index]); }, shared->first[index].path};
  };
  return table;
}

}  // namespace sporeling::data
