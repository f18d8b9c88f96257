// The sources whose annotations are JSON.

#include "data/sources/folders.h"
#include "data/sources/json.h"
#include "data/sources/schema.h"

namespace sporeling::data {
namespace {

struct File {
  std::string path;
};

template <typename T>
std::vector<T> one_or_all(const Json& value) {
  if (value.is_array()) return value.get<std::vector<T>>();
  return std::vector<T>(1, value.get<T>());
}

Tensor album_column(const Column& column, const Json& json, const fs::path& path, bool decodes) {
  const DType dtype = column.type.dtype;
  if (column.name == "id") {
    if (dtype == DType::kString) return string_scalar("/" + path.filename().string());
    return parse_number(path.stem().string(), DType::kI64);
  }
  if (!json.contains(column.name)) return filled({dtype, {0}}, nullptr);
  const Json& value = json[column.name];
  if (column.name == "image") return image_column(value, decodes);
  const auto count = static_cast<int64_t>(value.is_array() ? value.size() : 1);
  const Shape shape = value.is_array() ? Shape{count} : Shape{};
  if (dtype == DType::kString) return Tensor::of_strings(shape, one_or_all<std::string>(value));
  return cast(is_float(dtype) ? tensor_of(DType::kF64, shape, one_or_all<double>(value))
                              : tensor_of(DType::kI64, shape, one_or_all<int64_t>(value)),
              dtype);
}

Table album(const fs::path& root, const Layout& layout, bool decodes) {
  std::vector<File> files;
  for (const std::string& name : entries_of(root, false)) {
    if (has_extension(name, ".json")) files.push_back({root / name});
  }
  check(!files.empty(), root.string(), " has no .json files");
  return table_of(layout.names(), std::move(files), [=](const File& file) {
    const std::string text = read_utf8(file.path);
    return reading_json(file.path, [&] {
      const Json json = Json::parse(text);
      Row row;
      for (const Column& column : layout.columns) row.push_back(album_column(column, json, file.path, decodes));
      return row;
    });
  });
}

std::string usage_of(const std::string& spelt) {
  std::string usage = lower_cased(trimmed(spelt));
  check(usage == "train" || usage == "eval" || usage == "inference",
        "the usage must be train, eval or inference, but is '", spelt, "'");
  return usage;
}

Table manifest(const std::string& path, const std::string& usage, const std::map<std::string, int32_t>& given,
               bool decodes) {
  struct Entry {
    std::string path;
    Names classes;
  };
  std::vector<Entry> entries;
  std::map<std::string, int32_t> found;
  int64_t number = 0;
  for (const std::string& line : read_lines(path)) {
    reading_json(concat("line ", ++number, " of '", path, "'"), [&] {
      if (trimmed(line).empty()) return;
      const Json json = Json::parse(line);
      if (usage_of(json.at("usage")) != usage) return;
      Entry entry = {json.at("source")};
      for (const Json& annotation : json.at("annotation")) {
        const std::string name = annotation.at("name");
        if (given.empty() || given.contains(name)) found[entry.classes.emplace_back(name)];
      }
      if (!entry.classes.empty()) entries.push_back(std::move(entry));
    });
  }
  check(!entries.empty(), "'", path, "' has no labelled image for '", usage, "'");
  const auto classes = number_classes(found, given);
  std::vector<int32_t> first_labels(entries.size());
  std::ranges::transform(entries, first_labels.begin(),
                         [&](const Entry& entry) { return classes.at(entry.classes[0]); });
  Table table = table_of({"image", "label"}, std::move(entries), [=](const Entry& entry) {
    std::vector<int32_t> labels(entry.classes.size());
    std::ranges::transform(entry.classes, labels.begin(), [&](const std::string& name) { return classes.at(name); });
    return Row{image_column(entry.path, decodes),
               tensor_of(DType::kI32, labels.size() == 1 ? Shape{} : Shape{std::ssize(labels)}, labels)};
  });
  table.label = [first_labels](int64_t index) { return first_labels[index]; };
  table.class_count = std::ssize(classes);
  table.class_names = classes;
  return table;
}

/// What COCO says of one image.
struct Scene {
  std::string path;
  std::vector<std::vector<float>> places;
  std::array<std::vector<uint32_t>, 3> numbers;
  Strings captions;

  void add(const Json& object, const Names& columns) {
    if (columns[0] == "captions") return captions.push_back(object.at("caption"));
    const Json& place = object.at(columns[0]);
    if (columns[0] != "segmentation") {
      places.push_back(place);
    } else if (place.is_object()) {
      places.push_back(place.at("counts"));
    } else {
      for (const Json& outline : place) places.push_back(outline);
    }
    for (size_t i = 1; i < columns.size(); ++i)
      numbers[i - 1].push_back(columns[i] == "iscrowd" ? object.value("iscrowd", 0U)
                                                       : object.at(columns[i]).get<uint32_t>());
  }

  Tensor padded_places() const {
    size_t width = 0;
    for (const auto& place : places) width = std::max(width, place.size());
    std::vector<float> all(places.size() * width, -1);
    for (size_t i = 0; i < places.size(); ++i) std::ranges::copy(places[i], all.data() + i * width);
    return tensor_of(DType::kF32, {std::ssize(places), static_cast<int64_t>(width)}, all);
  }
};

Table coco(const fs::path& root, const std::string& path, const std::string& task, bool decodes, bool names_files) {
  const std::map<std::string, Names> tasks = {{"Detection", {"bbox", "category_id", "iscrowd"}},
                                              {"Stuff", {"segmentation", "iscrowd"}},
                                              {"Keypoint", {"keypoints", "num_keypoints"}},
                                              {"Panoptic", {"bbox", "category_id", "iscrowd", "area"}},
                                              {"Captioning", {"captions"}}};
  check(tasks.contains(task), "the task must be Detection, Stuff, Keypoint, Panoptic or Captioning");
  Names columns = tasks.at(task);
  std::map<int64_t, Scene> by_id;
  std::vector<Scene> scenes;
  std::map<std::string, int32_t> classes;
  // Annotations are nearly all of the file, so each is dropped from the tree once it has been read.
  const auto take_annotation = [&](int depth, Json::parse_event_t event, const Json& object) {
    if (depth != 2 || event != Json::parse_event_t::object_end || !object.contains("image_id")) return true;
    Scene& scene = by_id[object["image_id"]];
    for (const Json& part : task == "Panoptic" ? object.at("segments_info") : Json::array({object}))
      scene.add(part, columns);
    return false;
  };
  const std::string text = read_utf8(path);
  reading_json(path, [&] {
    const Json json = Json::parse(text, take_annotation);
    for (const Json& image : json.at("images")) {
      if (auto scene = by_id.extract(image.at("id").get<int64_t>()))
        scenes.emplace_back(std::move(scene.mapped())).path = inside(root, image.at("file_name").get<std::string>());
    }
    if (!by_id.empty())
      fail(Fault::kInvalidInput, "an annotation is for image ", by_id.begin()->first, ", which is not listed");
    for (const Json& category : json.value("categories", Json::array()))
      classes[category.at("name")] = category.at("id");
  });
  const size_t count = columns.size() - 1;
  columns.insert(columns.begin(), "image");
  if (names_files) columns.emplace_back("_meta-filename");
  Table table = table_of(columns, std::move(scenes), [=](const Scene& scene) {
    Row row = {
        image_column(scene.path, decodes),
        count == 0 ? Tensor::of_strings({std::ssize(scene.captions), 1}, scene.captions) : scene.padded_places()};
    for (size_t i = 0; i < count; ++i) row.push_back(column_of(scene.numbers[i]));
    if (names_files) row.push_back(string_scalar(fs::path(scene.path).stem()));
    return row;
  });
  table.class_names = classes;
  return table;
}

}  // namespace
}  // namespace sporeling::data

namespace mindspore::dataset {

using namespace sporeling::data;

DatasetPointer Album(const std::string& dataset_dir, const std::string& data_schema, const Names& column_names,
                     bool decode, const SamplerArgument& sampler, std::nullptr_t) {
  return sporeling::data::dataset("Album", [&] {
    Layout layout = layout_of(data_schema);
    layout.choose(column_names);
    return sampled(album(dataset_dir, layout, decode), sampler);
  });
}

DatasetPointer Manifest(const std::string& dataset_file, const std::string& usage, const SamplerArgument& sampler,
                        const std::map<std::string, int32_t>& class_indexing, bool decode, std::nullptr_t) {
  return sporeling::data::dataset(
      "Manifest", [&] { return sampled(manifest(dataset_file, usage_of(usage), class_indexing, decode), sampler); });
}

DatasetPointer Coco(const std::string& dataset_dir, const std::string& annotation_file, const std::string& task,
                    bool decode, const SamplerArgument& sampler, std::nullptr_t, bool extra_metadata) {
  return sporeling::data::dataset(
      "Coco", [&] { return sampled(coco(dataset_dir, annotation_file, task, decode, extra_metadata), sampler); });
}

}  // namespace mindspore::dataset
