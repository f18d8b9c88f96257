// Reads a folder of classes of images as an ImageNet model takes them, and prints the shape of each batch.
//
//   c++ batches.cc $(pkg-config --cflags --libs sporeling-data) -o batches && ./batches FOLDER

#include <iostream>

#include "include/dataset/datasets.h"
#include "include/dataset/vision.h"

namespace dataset = mindspore::dataset;
namespace vision = dataset::vision;

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: batches FOLDER\n";
    return 2;
  }
  vision::Decode decode;
  vision::Resize resize({256}, dataset::InterpolationMode::kLinearPil);
  vision::CenterCrop crop({224});
  vision::HWC2CHW channels_first;
  vision::Normalize normalize({123.675F, 116.28F, 103.53F}, {58.395F, 57.12F, 57.375F}, /*is_hwc=*/false);
  const auto rows = dataset::ImageFolder(argv[1])
                        ->Map({decode, resize, crop, channels_first, normalize}, {"image"})
                        ->Batch(32)
                        ->CreateIterator();

  dataset::MSTensorVec row;
  while (rows && rows->GetNextRow(&row)) {
    if (row.empty()) return 0;
    for (const int64_t extent : row[0].Shape()) std::cout << extent << ' ';
    std::cout << '\n';
  }
  std::cerr << dataset::LastError() << '\n';
  return 1;
}
