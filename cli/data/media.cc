#include <algorithm>

#include "../text.h"
#include "images.h"
#include "include/dataset/audio.h"
#include "include/dataset/datasets.h"
#include "include/dataset/execute.h"
#include "include/dataset/vision.h"

namespace sporeling::cli {
namespace {

namespace dataset = mindspore::dataset;
using mindspore::MSTensor;

Array array_of(const MSTensor& tensor, Shape shape) {
  return {tensor.DataType(), std::move(shape), {static_cast<const char*>(tensor.Data().get()), tensor.DataSize()}};
}

Array read_image(const std::string& path, const Port& input, const Preparation& preparation) {
  dataset::Execute prepare(image_transforms(input, preparation));
  MSTensor image;
  check(dataset::vision::ReadImage(path, &image, dataset::ImageReadMode::kCOLOR));
  check(prepare(image, &image));
  return array_of(image, image_shape(input, image.Shape()));
}

/// Channels are averaged. Time is the input's last axis that is not 1, and a fixed length is filled with silence.
Array read_sound(const std::string& path, const Port& input, const Preparation& preparation) {
  MSTensor sound;
  int32_t rate = 0;
  check(dataset::audio::ReadAudio(path, &sound, &rate));
  if (preparation.sample_rate != 0) {
    dataset::audio::Resample resample(static_cast<float>(rate), static_cast<float>(preparation.sample_rate));
    check(dataset::Execute(resample)(sound, &sound));
  }
  const int64_t channels = sound.Shape()[0];
  const int64_t length = sound.Shape()[1];
  const auto time = std::find_if(input.shape.rbegin(), input.shape.rend(), [](int64_t extent) { return extent != 1; });
  if (time == input.shape.rend()) fail("input {} has no axis for a sound's samples", quote(input.name));
  if (*time >= 0 && *time < length)
    fail("input {} takes {} samples, but {} has {}", quote(input.name), *time, quote(path), length);
  std::vector<float> mono(std::max(*time, length));
  const auto* samples = static_cast<const float*>(sound.Data().get());
  for (int64_t i = 0; i < channels * length; ++i)
    mono[i % length] += samples[i] * preparation.scale.value_or(1) / static_cast<float>(channels);
  Shape shape(input.shape.size(), 1);
  shape[input.shape.rend() - time - 1] = std::ssize(mono);
  return array_of({"", sound.DataType(), shape, mono.data(), mono.size() * sizeof(float)}, shape);
}

}  // namespace

Array read_media(const std::string& path, const Port& input, const Preparation& preparation) {
  return is_sound_file(path) ? read_sound(path, input, preparation) : read_image(path, input, preparation);
}

std::vector<std::string> read_labels(const std::string& path) {
  const auto rows = dataset::TextFile({path}, 0, dataset::ShuffleMode::kFalse)->CreatePullBasedIterator();
  std::vector<std::string> labels;
  for (dataset::MSTensorVec row;; labels.push_back(MSTensor::TensorToStrings(row[0])[0])) {
    check(rows ? rows->GetNextRow(&row) : dataset::LastError());
    if (row.empty()) break;
  }
  for (std::string& label : labels)
    label.erase(label.find_last_not_of(" \t") + 1).erase(0, label.find_first_not_of(" \t"));
  std::erase(labels, "");
  return labels;
}

}  // namespace sporeling::cli
