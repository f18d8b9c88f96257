#include "../text.h"
#include "../train/examples.h"
#include "images.h"
#include "include/dataset/datasets.h"
#include "include/dataset/vision.h"

namespace sporeling::cli {
namespace {

namespace dataset = mindspore::dataset;

template <typename T>
std::shared_ptr<T> made(std::shared_ptr<T> object) {
  if (!object) check(dataset::LastError());
  return object;
}

}  // namespace

Examples examples_in_folder(const Port& port, const std::string& folder, const Preparation& preparation) {
  Examples examples;
  const auto whole = made(dataset::ImageFolder(folder, false, dataset::SequentialSampler()));
  examples.count = whole->GetDatasetSize();
  if (examples.count <= 0) check(dataset::LastError());
  for (const auto& [name, number] : whole->GetClassIndexing()) examples.classes.push_back(name);
  if (examples.classes.size() < 2) fail("{} needs a folder of images for each of two classes or more", quote(folder));
  if (port.shape.size() != 4)
    fail("input {} is {}, which is no batch of images", quote(port.name), type_text(port.type, port.shape));

  examples.open = [folder, port, transforms = image_transforms(port, preparation)](const std::vector<int64_t>& rows,
                                                                                   int64_t size) {
    const auto images = made(dataset::ImageFolder(folder, true, dataset::SubsetSampler(rows)));
    const auto batches = made(made(images->Map(transforms))->Batch(static_cast<int32_t>(size)));
    return [folder, port, iterator = made(batches->CreateIterator(1))] {
      dataset::MSTensorVec row;
      check(iterator->GetNextRow(&row));
      if (row.empty()) fail("{} has changed meanwhile", quote(folder));
      Shape shape = row[0].Shape();
      Shape image = image_shape(port, {shape.begin() + 1, shape.end()});
      image[0] = shape[0];
      row[0].SetShape(image);
      return Batch{{row[0]}, row[1]};
    };
  };
  const Shape first = examples.open({0}, 1)().inputs[0].Shape();
  examples.row_shapes = {{first.begin() + 1, first.end()}};
  return examples;
}

}  // namespace sporeling::cli
