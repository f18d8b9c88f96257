#include "data/sources/folders.h"

namespace sporeling::data {
namespace {

struct Picture {
  std::string path;
  int32_t label;
};

Table image_folder(const fs::path& root, bool decodes, const std::set<std::string>& extensions,
                   const std::map<std::string, int32_t>& labels) {
  std::vector<Picture> pictures;
  std::vector<int32_t> their_labels;
  std::map<std::string, int32_t> classes;
  for (const std::string& name : entries_of(root, true)) {
    if (!labels.empty() && !labels.contains(name)) continue;
    const int32_t label = labels.empty() ? static_cast<int32_t>(classes.size()) : labels.at(name);
    classes[name] = label;
    for (const std::string& file : entries_of(root / name, false)) {
      if (std::ranges::any_of(extensions, std::bind_front(has_extension, file)))
        pictures.push_back({root / name / file, label});
    }
    their_labels.resize(pictures.size(), label);
  }
  for (const auto& entry : labels)
    check(classes.contains(entry.first), root.string(), " has no folder '", entry.first, "'");
  check(!pictures.empty(), "the subfolders of ", root.string(), " have no images");
  Table table = table_of({"image", "label"}, std::move(pictures), [decodes](const Picture& picture) {
    return Row{image_column(picture.path, decodes), Tensor::copy_of({DType::kI32, {}}, &picture.label)};
  });
  table.label = [their_labels](int64_t index) { return their_labels[index]; };
  table.class_count = std::ssize(classes);
  table.class_names = classes;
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
