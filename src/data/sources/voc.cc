#include <pugixml.hpp>

#include "base/file_bytes.h"
#include "data/sources/folders.h"
#include "data/text/lines.h"

namespace sporeling::data {
namespace {

using Classes = std::map<std::string, int32_t>;

struct Picture {
  std::string path;
  std::string id;
  Names classes;
  std::vector<float> boxes;
  std::vector<uint32_t> difficult;
  std::vector<uint32_t> truncated;
};

void read_objects(const std::string& path, const Classes& wanted, Picture& picture) {
  const FileBytes file(path);
  naming(path, [&] {
    pugi::xml_document document;
    const pugi::xml_parse_result parsed = document.load_buffer(file.content().data(), file.content().size());
    expect(parsed, "it is not XML: ", parsed.description());
    for (const pugi::xml_node object : document.document_element().children("object")) {
      const std::string name = trimmed(object.child_value("name"));
      expect(!name.empty() && !object.child("bndbox").empty(), "an object has no name or no bndbox");
      if (!wanted.empty() && !wanted.contains(name)) continue;
      const auto edge = [&](const char* tag) {
        return naming(tag, [&] {
          return parse_number(trimmed(object.child("bndbox").child_value(tag)), DType::kF32).elements<float>()[0];
        });
      };
      picture.classes.push_back(name);
      picture.boxes.insert(picture.boxes.end(),
                           {edge("xmin"), edge("ymin"), edge("xmax") - edge("xmin"), edge("ymax") - edge("ymin")});
      picture.difficult.push_back(object.child("difficult").text().as_uint());
      picture.truncated.push_back(object.child("truncated").text().as_uint());
    }
  });
}

Table voc(const fs::path& root, bool detects, const std::string& usage, const Classes& given, bool decodes,
          bool names_files) {
  std::vector<Picture> pictures;
  Classes found;
  for (const std::string& line :
       read_lines(root / "ImageSets" / (detects ? "Main" : "Segmentation") / (usage + ".txt"))) {
    const std::string id = trimmed(line);
    if (id.empty()) continue;
    Picture picture = {inside(root, "JPEGImages/" + id + ".jpg"), id};
    if (detects) read_objects(inside(root, "Annotations/" + id + ".xml"), given, picture);
    for (const std::string& name : picture.classes) found[name];
    if (!detects || !picture.classes.empty()) pictures.push_back(std::move(picture));
  }
  const Classes classes = number_classes(found, given);
  Names columns = detects ? Names{"image", "bbox", "label", "difficult", "truncate"} : Names{"image", "target"};
  if (names_files) columns.emplace_back("_meta-filename");
  Table table = table_of(columns, std::move(pictures), [=](const Picture& picture) {
    Row row = {image_column(picture.path, decodes)};
    if (detects) {
      std::vector<uint32_t> labels(picture.classes.size());
      std::ranges::transform(picture.classes, labels.begin(),
                             [&](const std::string& name) { return classes.at(name); });
      row.insert(row.end(), {tensor_of(DType::kF32, {std::ssize(labels), 4}, picture.boxes), column_of(labels),
                             column_of(picture.difficult), column_of(picture.truncated)});
    } else {
      row.push_back(image_column(root / "SegmentationClass" / (picture.id + ".png"), decodes));
    }
    if (names_files) row.push_back(string_scalar(picture.id));
    return row;
  });
  table.class_names = classes;
  return table;
}

}  // namespace
}  // namespace sporeling::data

namespace mindspore::dataset {

using namespace sporeling::data;

DatasetPointer VOC(const std::string& dataset_dir, const std::string& task, const std::string& usage,
                   const Classes& class_indexing, bool decode, const SamplerArgument& sampler, std::nullptr_t,
                   bool extra_metadata) {
  return sporeling::data::dataset("VOC", [&] {
    check(task == "Detection" || task == "Segmentation", "the task must be Detection or Segmentation");
    check(task == "Detection" || class_indexing.empty(), "only Detection has classes to number");
    return sampled(voc(dataset_dir, task == "Detection", usage, class_indexing, decode, extra_metadata), sampler);
  });
}

}  // namespace mindspore::dataset
