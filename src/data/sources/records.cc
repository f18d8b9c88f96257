// The sources whose files are arrays of records: MNIST's IDX format, and CIFAR's binary version.

#include <filesystem>

#include "base/file_bytes.h"
#include "data/pipeline/sampling.h"

namespace sporeling::data {
namespace {

constexpr size_t kScanBytes = size_t{1} << 18;

using File = std::shared_ptr<const FileBytes>;

/// `count` fields of `size` bytes in a file.
struct Fields {
  File file;
  size_t offset;
  size_t size;
  size_t step;
  int64_t count;

  std::string at(int64_t index) const { return file->copy(offset + index * step, size); }

  /// The first byte of each.
  std::vector<uint8_t> labels() const {
    const int64_t at_once = std::max<int64_t>(1, kScanBytes / step);
    std::vector<uint8_t> all;
    all.reserve(count);
    for (int64_t first = 0; first < count; first += at_once) {
      const std::string bytes = file->copy(offset + first * step, std::min(at_once, count - first) * step);
      for (size_t at = 0; at < bytes.size(); at += step) all.push_back(bytes[at]);
    }
    return all;
  }
};

/// One file's worth of rows.
struct Part {
  Fields images;
  std::vector<std::vector<uint8_t>> labels;
};

/// The last label is the class.
Table table_of(const Names& columns, std::vector<Part> all, const std::function<Tensor(const char*)>& image_at) {
  const auto parts = std::make_shared<const std::vector<Part>>(std::move(all));
  const auto find = [parts](int64_t& index) {
    const Part* part = parts->data();
    for (; index >= part->images.count; ++part) index -= part->images.count;
    return std::shared_ptr<const Part>(parts, part);
  };
  Table table = {columns};
  for (const Part& part : *parts) table.size += part.images.count;
  table.label = [find](int64_t index) {
    const auto part = find(index);
    return static_cast<int64_t>(part->labels.back()[index]);
  };
  table.sample = [find, image_at](int64_t index) {
    const auto part = find(index);
    const auto make = [part, index, image_at] {
      Row row = {image_at(part->images.at(index).data())};
      for (const std::vector<uint8_t>& labels : part->labels)
        row.push_back(tensor_of(DType::kU32, {}, std::vector<uint32_t>{labels[index]}));
      return row;
    };
    return Sample{make, part->images.file->path()};
  };
  return table;
}

/// The files of the stems that `usage` asks for. "all" takes those that exist.
Names stems_for(const std::string& usage, const Names& train, const Names& test,
                const std::function<std::string(const std::string&)>& path_of) {
  check(usage == "all" || usage == "train" || usage == "test", "the usage must be train, test or all, not '", usage,
        "'");
  if (usage != "all") return usage == "train" ? train : test;
  const bool has_test = std::filesystem::exists(path_of(test[0]));
  if (has_test != std::filesystem::exists(path_of(train[0]))) return has_test ? test : train;
  Names all = train;
  all.insert(all.end(), test.begin(), test.end());
  std::ranges::sort(all);
  return all;
}

/// A header of the type, the rank and the extents, all big-endian, and then the bytes.
Fields read_idx(const std::string& path, const Shape& field) {
  const auto file = std::make_shared<const FileBytes>(path);
  const size_t offset = 8 + 4 * field.rank();
  const std::string header = file->copy(0, offset);
  const auto word = [&](size_t index) {
    int64_t value = 0;
    for (const char each : header.substr(4 * index, 4)) value = value << 8 | static_cast<uint8_t>(each);
    return value;
  };
  expect(header.size() == offset && word(0) == 0x801 + field.rank(), path,
         " is not an unpacked IDX file of the right kind");
  for (int axis = 0; axis < field.rank(); ++axis)
    expect(word(2 + axis) == field[axis], path, ": the images are not ", field);
  const size_t step = element_count(field);
  expect(offset + word(1) * step <= file->size(), path, " is cut off");
  return {file, offset, step, step, word(1)};
}

Table mnist(const std::string& folder, const std::string& usage, const std::string& train, const std::string& test,
            int classes) {
  const auto images_of = [&](const std::string& stem) { return folder + "/" + stem + "-images-idx3-ubyte"; };
  std::vector<Part> parts;
  for (const std::string& stem : stems_for(usage, {train}, {test}, images_of)) {
    const Fields images = read_idx(images_of(stem), {28, 28});
    const Fields labels = read_idx(concat(folder, "/", stem, "-labels-idx1-ubyte"), {});
    expect(labels.count == images.count, labels.file->path(), " has ", labels.count, " labels for ", images.count,
           " images");
    parts.emplace_back(Part{images}).labels.push_back(labels.labels());
  }
  Table table = table_of({"image", "label"}, std::move(parts), [](const char* bytes) {
    return Tensor::copy_of({DType::kU8, {28, 28, 1}}, bytes);
  });
  table.class_count = classes;
  return table;
}

/// A record has a byte for each label, and then the three planes.
Table cifar(const std::string& folder, const std::string& usage, const Names& train, const std::string& test,
            const Names& columns, int classes) {
  const size_t label_count = columns.size() - 1;
  const size_t step = label_count + size_t{3} * 32 * 32;
  const auto path_of = [&](const std::string& stem) { return folder + "/" + stem + ".bin"; };
  std::vector<Part> parts;
  for (const std::string& stem : stems_for(usage, train, {test}, path_of)) {
    const auto file = std::make_shared<const FileBytes>(path_of(stem));
    expect(file->size() % step == 0, file->path(), " is cut off, or is not of this data set");
    const auto count = static_cast<int64_t>(file->size() / step);
    Part& part = parts.emplace_back(Part{Fields{file, label_count, step - label_count, step, count}});
    for (size_t label = 0; label < label_count; ++label)
      part.labels.push_back(Fields{file, label, 1, step, count}.labels());
  }
  Table table = table_of(columns, std::move(parts), [](const char* bytes) {
    return swap_axes(Tensor::copy_of({DType::kU8, {3, 32, 32}}, bytes), 3, 1024, {32, 32, 3});
  });
  table.class_count = classes;
  return table;
}

}  // namespace
}  // namespace sporeling::data

namespace mindspore::dataset {

using namespace sporeling::data;
using sporeling::data::dataset;

std::shared_ptr<Dataset> Mnist(const std::string& dataset_dir, const std::string& usage, const SamplerArgument& sampler,
                               std::nullptr_t) {
  return dataset("Mnist", [&] { return sampled(mnist(dataset_dir, usage, "train", "t10k", 10), sampler); });
}

std::shared_ptr<Dataset> FashionMnist(const std::string& dataset_dir, const std::string& usage,
                                      const SamplerArgument& sampler, std::nullptr_t) {
  return Mnist(dataset_dir, usage, sampler);
}

std::shared_ptr<Dataset> KMnist(const std::string& dataset_dir, const std::string& usage,
                                const SamplerArgument& sampler, std::nullptr_t) {
  return Mnist(dataset_dir, usage, sampler);
}

std::shared_ptr<Dataset> EMnist(const std::string& dataset_dir, const std::string& name, const std::string& usage,
                                const SamplerArgument& sampler, std::nullptr_t) {
  return dataset("EMnist", [&] {
    // The letters count from 1.
    const std::map<std::string, int> classes = {{"byclass", 62}, {"bymerge", 47}, {"balanced", 47},
                                                {"letters", 27}, {"digits", 10},  {"mnist", 10}};
    check(classes.contains(name), "there is no split '", name, "'");
    return sampled(mnist(dataset_dir, usage, "emnist-" + name + "-train", "emnist-" + name + "-test", classes.at(name)),
                   sampler);
  });
}

std::shared_ptr<Dataset> Cifar10(const std::string& dataset_dir, const std::string& usage,
                                 const SamplerArgument& sampler, std::nullptr_t) {
  return dataset("Cifar10", [&] {
    Names train = {"data_batch_1"};
    for (int i = 2; i <= 5; ++i) {
      const std::string stem = sporeling::concat("data_batch_", i);
      if (std::filesystem::exists(sporeling::concat(dataset_dir, "/", stem, ".bin"))) train.push_back(stem);
    }
    return sampled(cifar(dataset_dir, usage, train, "test_batch", {"image", "label"}, 10), sampler);
  });
}

std::shared_ptr<Dataset> Cifar100(const std::string& dataset_dir, const std::string& usage,
                                  const SamplerArgument& sampler, std::nullptr_t) {
  return dataset("Cifar100", [&] {
    return sampled(cifar(dataset_dir, usage, {"train"}, "test", {"image", "coarse_label", "fine_label"}, 100), sampler);
  });
}

}  // namespace mindspore::dataset
