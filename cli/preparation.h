#pragma once

#include <optional>
#include <string>
#include <vector>

#include "loaded_model.h"
#include "npy.h"

// Turns image and sound files into a model's inputs. A build without the dataset library refuses them.

namespace sporeling::cli {

/// What is left out comes from the preset, or else from the input's shape and type.
struct Preparation {
  std::string preset;
  std::vector<int32_t> size;  ///< The shorter side, or a height and a width.
  std::vector<int32_t> crop;
  std::string interpolation;
  std::optional<float> scale;
  std::vector<float> mean;
  std::vector<float> deviation;
  bool is_bgr = false;
  int sample_rate = 0;  ///< 0 keeps the file's.
};

/// These two go by the extension, in either case.
bool is_image_file(const std::string& path);
bool is_sound_file(const std::string& path);

/// Of the input's type and rank, with a batch of one.
Array read_media(const std::string& path, const Port& input, const Preparation& preparation);

/// A name a line.
std::vector<std::string> read_labels(const std::string& path);

}  // namespace sporeling::cli
