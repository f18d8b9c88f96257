#pragma once

#include <optional>
#include <string>
#include <vector>

#include "loaded_model.h"
#include "preparation.h"

namespace sporeling::cli {

/// Where the samples for calibration are.
struct SampleSource {
  static constexpr int64_t kMostFiles = 512;

  /// A [NAME=]PATH argument for each input: a .npy file with the samples along its first axis, or a folder with an
  /// image, a .npy file or the bare elements of each.
  std::vector<std::string> paths;
  Preparation preparation;
  int64_t most_files = kMostFiles;  ///< Of a folder that has more, so many are taken at even steps.
  /// The order of axes of files of bare elements, if it is not the input's own.
  mindspore::Format bare_format = mindspore::DEFAULT_FORMAT;
};

/// Grouped into the batches of `inputs`, whose shapes are the model's or those that it is fixed to. A last, short one
/// is left out.
std::vector<std::vector<mindspore::MSTensor>> read_samples(LoadedModel& model, const std::vector<Port>& inputs,
                                                           const SampleSource& source);

}  // namespace sporeling::cli
