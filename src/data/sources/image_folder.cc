#include <strings.h>

#include <filesystem>

#include "base/file_bytes.h"
#include "data/image/codecs.h"
#include "data/pipeline/sampling.h"

namespace sporeling::data {
namespace {

namespace fs = std::filesystem;

/// The names of its subfolders, or of the rest, in the order of their bytes and without hidden ones.
Names entries_of(const fs::path& folder, bool wants_folders) {
  std::error_code error;
  const fs::directory_iterator entries(folder, error);
  if (error) fail(Fault::kFile, "cannot open the folder ", folder.string(), ": ", error.message());
  Names names;
  for (const fs::directory_entry& entry : entries) {
    const std::string name = entry.path().filename();
    if (!name.starts_with('.') && entry.is_directory(error) == wants_folders) names.push_back(name);
  }
  std::ranges::sort(names);
  return names;
}

Table image_folder(const fs::path& root, bool decodes, const std::set<std::string>& extensions,
                   const std::map<std::string, int32_t>& labels) {
  const auto files = std::make_shared<std::vector<std::pair<std::string, int32_t>>>();
  Table table = {{"image", "label"}};
  for (const std::string& name : entries_of(root, true)) {
    if (!labels.empty() && !labels.contains(name)) continue;
    const int32_t label = labels.empty() ? static_cast<int32_t>(table.class_names.size()) : labels.at(name);
    table.class_names[name] = label;
    for (const std::string& file : entries_of(root / name, false)) {
      const auto is_its = [given = fs::path(file).extension()](const std::string& extension) {
        return strcasecmp(extension.c_str(), given.c_str()) == 0;
      };
      if (std::ranges::any_of(extensions, is_its)) files->emplace_back(root / name / file, label);
    }
  }
  for (const auto& entry : labels)
    check(table.class_names.contains(entry.first), root.string(), " has no folder '", entry.first, "'");
  check(!files->empty(), "the subfolders of ", root.string(), " have no images");
  table.size = std::ssize(*files);
  table.class_count = std::ssize(table.class_names);
  table.label = [files](int64_t index) { return (*files)[index].second; };
  table.sample = [files, decodes](int64_t index) {
    const auto make = [file = (*files)[index], decodes] {
      const Tensor bytes = bytes_tensor(FileBytes(file.first).content());
      return Row{decodes ? naming(file.first, [&] { return decode_colour(bytes); }) : bytes,
                 tensor_of(DType::kI32, {}, std::vector{file.second})};
    };
    return Sample{make, (*files)[index].first};
  };
  return table;
}

}  // namespace
}  // namespace sporeling::data

namespace mindspore::dataset {

std::shared_ptr<Dataset> ImageFolder(const std::string& dataset_dir, bool decode, const SamplerArgument& sampler,
                                     const std::set<std::string>& extensions,
                                     const std::map<std::string, int32_t>& class_indexing, std::nullptr_t) {
  return sporeling::data::dataset("ImageFolder", [&] {
    const std::set<std::string> usual = {".jpg", ".jpeg", ".png"};
    return sampled(
        sporeling::data::image_folder(dataset_dir, decode, extensions.empty() ? usual : extensions, class_indexing),
        sampler);
  });
}

}  // namespace mindspore::dataset
